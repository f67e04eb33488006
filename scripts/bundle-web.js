import { build } from "esbuild";

/** The playground, as the four files that src/server/playground.ts serves. */
export async function bundleWeb() {
  await build({
    entryPoints: ["web/index.html", "web/icon.svg", "web/main.ts", { in: "web/styles/index.css", out: "main" }],
    outdir: "dist/web",
    loader: { ".html": "copy", ".svg": "copy", ".txt": "text" },
    bundle: true,
    minify: true,
    format: "esm",
    // The first with light-dark(), on which the two themes rest.
    target: ["chrome123", "firefox120", "safari17.5"],
    logLevel: "warning",
  });
}
