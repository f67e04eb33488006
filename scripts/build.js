import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { writeApiDocs } from "./api-docs.js";
import { bundleCli } from "./bundle-cli.js";
import { bundleWeb } from "./bundle-web.js";

const require = createRequire(import.meta.url);

rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, [require.resolve("typescript/bin/tsc"), "-p", "."], { stdio: "inherit" });
await bundleCli();
await bundleWeb();
await writeApiDocs();

// The grammar's package has an install script, so users get its two files instead of the package.
const grammar = dirname(require.resolve("tree-sitter-python/package.json"));
mkdirSync("assets/tree-sitter-python", { recursive: true });
for (const file of ["tree-sitter-python.wasm", "LICENSE"]) {
  copyFileSync(join(grammar, file), join("assets/tree-sitter-python", file));
}
