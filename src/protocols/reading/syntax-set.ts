import { append, escapeRegExp } from "../../base/index.js";
import type { Syntax } from "./syntax.js";

export interface Candidate {
  syntax: Syntax;
  asked: boolean;
  opener: string;
}

/** The syntaxes in play, arranged by where they can start. Earlier ones are tried first. */
export class SyntaxSet {
  readonly byFirstChar = new Map<string, Candidate[]>();
  readonly statements: Candidate[] = [];
  readonly inSentences: Candidate[] = [];
  /** A run of text in which nothing can start. */
  readonly plainText: RegExp;

  constructor(asked: readonly Syntax[], others: readonly Syntax[]) {
    for (const syntax of new Set([...asked, ...others])) {
      const candidate = { syntax, asked: asked.includes(syntax), opener: "" };
      if (!syntax.openers) this.statements.push(candidate);
      if (syntax.inSentences && candidate.asked) this.inSentences.push(candidate);
      for (const opener of syntax.openers ?? []) {
        append(this.byFirstChar, opener.charAt(0), { ...candidate, opener });
      }
    }
    // `[TOOL_CALLS]` must be tried before `[`.
    for (const list of this.byFirstChar.values())
      list.sort((a, b) => Number(a.opener.length === 1) - Number(b.opener.length === 1));
    const boundaries = (this.statements.length > 0 ? "\n:" : "") + (this.inSentences.length > 0 ? " " : "");
    this.plainText = new RegExp(`[^\`${boundaries}${escapeRegExp([...this.byFirstChar.keys()].join(""))}]*`, "y");
  }
}
