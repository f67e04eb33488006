import { type Context, Hono } from "hono";
import { accepts } from "hono/accepts";
import { etag } from "hono/etag";
import { packageFile, readTextIfExists } from "../system/node.js";

/** The page loads only its own files, talks only to this server, and cannot turn a string into markup. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join("; ");

const FILE_TYPES = { "main.js": "text/javascript", "main.css": "text/css", "icon.svg": "image/svg+xml" };

/** The page and its files, which hold no secret and so need no key. At `/`, any client but a browser is passed on. */
export function playground(folder = packageFile("dist/web")): Hono {
  async function send(context: Context, name: string, type: string): Promise<Response> {
    const text = await readTextIfExists(`${folder}/${name}`);
    if (text === undefined) return context.text("The playground has not been built. Run `npm run build`.", 503);
    return context.body(text, 200, {
      "Content-Type": `${type}; charset=utf-8`,
      "Content-Security-Policy": POLICY,
      "X-Content-Type-Options": "nosniff",
      "Cache-Control": "no-cache",
    });
  }

  const routes = new Hono().get("/", async (context, next) => {
    context.header("Vary", "Accept", { append: true });
    const json = "application/json";
    const wanted = accepts(context, { header: "Accept", supports: [json, "text/html"], default: json });
    return wanted === json ? next() : send(context, "index.html", wanted);
  });
  for (const [name, type] of Object.entries(FILE_TYPES)) {
    routes.get(`/playground/${name}`, etag(), (context) => send(context, name, type));
  }
  return routes;
}
