import { type Dirent, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { escapeRegExp } from "../../base/index.js";
import { fileError } from "../../system/node.js";
import { isFolder } from "../layout.js";
import { compareText } from "../values/value.js";

/**
 * The files under `folder` that a pattern of Python's `Path.glob` matches, as relative paths sorted segment by segment.
 * Dot files match. `**` does not follow links to folders, and never enters `skipped`.
 */
export function glob(folder: string, pattern: string, skipped: string): string[] {
  const found = new Set<string>();
  const visit = (route: string[], [segment, ...rest]: (RegExp | string)[]): void => {
    const path = join(folder, ...route);
    if (segment === undefined) {
      if (existsSync(path) && !isFolder(path)) found.add(route.join("\0"));
    } else if (segment === "..") visit([...route, segment], rest);
    else if (segment instanceof RegExp) {
      for (const { name } of entriesOf(path)) if (segment.test(name)) visit([...route, name], rest);
    } else if (path !== skipped) {
      visit(route, rest.length > 0 ? rest : [/^/]);
      for (const entry of entriesOf(path)) if (entry.isDirectory()) visit([...route, entry.name], [segment, ...rest]);
    }
  };
  const segments = pattern.split("/").filter((segment) => segment !== "" && segment !== ".");
  visit(
    [],
    segments.map((segment) => (segment === "**" || segment === ".." ? segment : toRegExp(segment))),
  );
  // The zero that stands between segments sorts before any character of a name.
  return [...found].sort(compareText).map((route) => route.replaceAll("\0", "/"));
}

function entriesOf(path: string): Dirent[] {
  try {
    return isFolder(path) ? readdirSync(path, { withFileTypes: true }) : [];
  } catch (error) {
    throw fileError(error, "read", path);
  }
}

function toRegExp(segment: string): RegExp {
  const source = segment.replace(/\*+|\?|\[(!?)(\]?[^\]]*)\]|./gsu, (token, negation?: string, members?: string) => {
    if (members) return `[${negation ? "^" : ""}${members.replace(/[\\\]^[]/g, "\\$&")}]`;
    return token.startsWith("*") ? ".*" : token === "?" ? "." : escapeRegExp(token);
  });
  return new RegExp(`^${source}$`, "su");
}
