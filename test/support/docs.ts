import { readdirSync, readFileSync } from "node:fs";
import { repoPath } from "./files.js";

export const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  "SECURITY.md",
  "examples/workflows/README.md",
  ...readdirSync(repoPath("docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];

export const readPage = (page: string) => readFileSync(repoPath(page), "utf8");

/** The fenced blocks of one language, each with the line that its code starts on. */
export function codeBlocks(page: string, language: string) {
  const text = readPage(page);
  return [...text.matchAll(new RegExp(`^\`\`\`${language}\\n([\\s\\S]*?)^\`\`\`$`, "gm"))].map((found) => ({
    page,
    line: text.slice(0, found.index).split("\n").length + 1,
    code: found[1] ?? "",
  }));
}
