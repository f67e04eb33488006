import { chmodSync, rmSync } from "node:fs";
import { build } from "esbuild";

/**
 * The library imports these statically, as it is synchronous and runs in browsers. Most runs of the program need
 * none of them, so there each is loaded when one of its exports is first used.
 */
const LOADED_ON_FIRST_USE = /^(json-schema-library|jsonc-parser|re2js|smol-toml|yaml)$/;

const loadOnFirstUse = {
  name: "load-on-first-use",
  setup(bundler) {
    bundler.onResolve({ filter: LOADED_ON_FIRST_USE }, ({ path, kind }) =>
      kind === "import-statement" ? { path, namespace: "lazy" } : undefined,
    );
    // A module with getters must be CommonJS, and only an ES module knows where it is.
    bundler.onResolve({ filter: /^package-loader$/ }, ({ path }) => ({ path, namespace: "loader" }));
    bundler.onLoad({ filter: /./, namespace: "loader" }, () => ({
      contents: 'export const load = process.getBuiltinModule("module").createRequire(import.meta.url);',
    }));
    bundler.onLoad({ filter: /./, namespace: "lazy" }, async ({ path }) => {
      const getters = Object.keys(await import(path)).map(
        (name) => `get ${JSON.stringify(name)}() { return load().${name}; }`,
      );
      const load = `let loaded; const load = () => (loaded ??= require("package-loader").load("${path}"));`;
      return { contents: `${load} module.exports = { ${getters.join(", ")} };` };
    });
  },
};

/** Node takes longer to load a hundred small modules than a small command takes to run, so the program is bundled. */
export async function bundleCli() {
  rmSync("dist/cli", { recursive: true, force: true });
  await build({
    entryPoints: { bin: "src/cli/bin.ts", "request-thread": "src/server/request-thread.ts" },
    // `packageFile` finds the package's root two folders above its own module.
    outdir: "dist/cli",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    packages: "external",
    plugins: [loadOnFirstUse],
    logLevel: "warning",
  });
  chmodSync("dist/cli/bin.js", 0o755);
}
