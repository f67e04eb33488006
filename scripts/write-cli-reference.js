// Writes docs/cli.md. The source is bundled first, as compiling every command file by file takes far longer.
import { rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

// Two folders down, where `packageFile` expects to be.
const bundle = new URL("../node_modules/.cache/cli-reference.mjs", import.meta.url);

await build({
  entryPoints: [fileURLToPath(new URL("cli-reference.ts", import.meta.url))],
  outfile: fileURLToPath(bundle),
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
});
const { cliReference } = await import(bundle.href).finally(() => rmSync(bundle));
writeFileSync(new URL("../docs/cli.md", import.meta.url), await cliReference());
