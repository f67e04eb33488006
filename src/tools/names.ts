export const NAME_CASES = ["as_is", "snake", "camel", "pascal", "kebab", "screaming"] as const;
export type NameCase = (typeof NAME_CASES)[number];

const SPELLED_OUT: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  þ: "th",
  ð: "d",
  ı: "i",
};

/** Lower-case letters and digits: what survives any change of naming convention. */
export function foldName(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
}

/** The lower-case words of an identifier, split at punctuation and capitals. */
export function nameWords(name: string): string[] {
  const spaced = name.replace(/([\p{Ll}\p{N}])(\p{Lu})/gu, "$1 $2").replace(/(\p{Lu})(\p{Lu}\p{Ll})/gu, "$1 $2");
  return spaced.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

export function joinWords(words: readonly string[], style: Exclude<NameCase, "as_is">): string {
  const capital = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);
  if (style === "pascal") return words.map(capital).join("");
  if (style === "camel") return words.map((word, index) => (index === 0 ? word : capital(word))).join("");
  const joined = words.join(style === "kebab" ? "-" : "_");
  return style === "screaming" ? joined.toUpperCase() : joined;
}

/**
 * The names of one scope (a list of tools, or an object's fields), in any convention and back.
 *
 * Each name gets ASCII words whose fold no other name has. The table depends on the names alone, so a parser
 * rebuilds it from the tools, and any spelling of those words maps back, whichever format or `--case` showed it.
 */
export class NameTable {
  readonly #names: ReadonlySet<string>;
  #spellings: { words: Map<string, string[]>; byFold: Map<string, string> } | undefined;

  constructor(names: Iterable<string>) {
    this.#names = new Set(names);
  }

  /** `name` as an ASCII identifier in the given convention. */
  show(name: string, style: NameCase): string {
    if (style === "as_is") return name;
    return joinWords(this.#table().words.get(name) ?? asciiWords(name), style);
  }

  /** The declared name that `written` stands for, if exactly one does. */
  resolve(written: string): string | undefined {
    return this.#names.has(written) ? written : this.#table().byFold.get(foldName(written));
  }

  // Most replies use the declared names, so this is rarely built.
  #table(): { words: Map<string, string[]>; byFold: Map<string, string> } {
    if (this.#spellings) return this.#spellings;
    const words = new Map([...this.#names].map((name) => [name, asciiWords(name)]));
    const claims = new Map<string, number>();
    for (const [name, parts] of words) {
      for (const fold of new Set([parts.join(""), foldName(name)])) claims.set(fold, (claims.get(fold) ?? 0) + 1);
    }
    const byFold = new Map<string, string>();
    for (const [name, parts] of words) {
      const stem = parts.join("");
      if (claims.get(stem) !== 1) {
        let number = 1;
        while (claims.has(stem + number) || byFold.has(stem + number)) number++;
        parts.push(String(number));
      }
      byFold.set(parts.join(""), name);
      if (foldName(name) !== "" && claims.get(foldName(name)) === 1) byFold.set(foldName(name), name);
    }
    this.#spellings = { words, byFold };
    return this.#spellings;
  }
}

function asciiWords(name: string): string[] {
  if (/^[a-z][a-z\d]*(_[a-z\d]+)*$/.test(name)) return name.split("_");
  const words = nameWords(name)
    .map((word) =>
      word
        .normalize("NFKD")
        .replace(/\p{M}/gu, "")
        .toLowerCase()
        .replace(/[^a-z0-9]/gu, spellInAscii),
    )
    .filter((word) => word !== "");
  // An identifier starts with a letter.
  return /^[a-z]/.test(words[0] ?? "") ? words : ["n", ...words];
}

function spellInAscii(char: string): string {
  return SPELLED_OUT[char] ?? `u${char.codePointAt(0)?.toString(16)}`;
}
