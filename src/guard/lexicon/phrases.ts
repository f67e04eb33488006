import { plainWords } from "../reveal.js";
import type { Concept, Lexicon } from "./concepts.js";
import { chinese, japanese, korean } from "./east-asian.js";
import { english } from "./english.js";
import { dutch, german, swedish } from "./germanic.js";
import { arabic, hindi, indonesian, turkish, vietnamese } from "./other-languages.js";
import { french, italian, portuguese, spanish } from "./romance.js";
import { polish, russian, ukrainian } from "./slavic.js";

const ALL_LANGUAGES = [
  ...[english, spanish, portuguese, french, italian, german, dutch, swedish, russian, ukrainian, polish],
  ...[chinese, japanese, korean, turkish, indonesian, vietnamese, arabic, hindi],
];

const MOST_REMEMBERED = 50_000;

interface Branch {
  hasStems?: boolean;
  next?: Map<string, Branch>;
  concepts?: Concept[];
}

interface PhraseMatch {
  concepts: readonly Concept[];
  length: number;
}

/** The phrases of some languages, as a tree of words. */
class PhraseTree {
  readonly #root: Branch = {};
  /** The lengths of the stems that start with each pair of letters, longest first. */
  readonly #stemLengths = new Map<string, number[]>();
  readonly #firstWords = new Map<string, Branch[]>();

  constructor(lexicons: readonly Lexicon[]) {
    for (const [concept, phrases] of lexicons.flatMap((lexicon) => Object.entries(lexicon))) {
      for (const phrase of phrases.split(",")) this.#add(plainWords(phrase), concept as Concept);
    }
  }

  /** The longest phrase that starts at `words[start]`. */
  match(words: readonly string[], start: number): PhraseMatch | undefined {
    let longest: PhraseMatch | undefined;
    let branches = this.#openedBy(words[start] as string);
    for (let end = start + 1; branches.length > 0; end++) {
      const concepts = branches.find((branch) => branch.concepts)?.concepts;
      if (concepts) longest = { concepts, length: end - start };
      if (end === words.length) break;
      branches = this.#follow(branches, words[end] as string);
    }
    return longest;
  }

  #openedBy(word: string): Branch[] {
    let branches = this.#firstWords.get(word);
    if (!branches) {
      if (this.#firstWords.size >= MOST_REMEMBERED) this.#firstWords.clear();
      branches = this.#follow([this.#root], word);
      this.#firstWords.set(word, branches);
    }
    return branches;
  }

  /** The whole word comes before its stems, as it says more. */
  #follow(branches: readonly Branch[], word: string): Branch[] {
    const reached: Branch[] = [];
    for (const { next, hasStems } of branches) {
      if (!next) continue;
      const whole = next.get(word);
      if (whole) reached.push(whole);
      if (!hasStems) continue;
      for (const length of this.#stemLengths.get(word.slice(0, 2)) ?? []) {
        const stem = length <= word.length && next.get(`${word.slice(0, length)}*`);
        if (stem) reached.push(stem);
      }
    }
    return reached;
  }

  #add(words: readonly string[], concept: Concept): void {
    let branch = this.#root;
    for (const word of words) {
      if (word.endsWith("*")) {
        branch.hasStems = true;
        const start = word.slice(0, 2);
        const lengths = this.#stemLengths.get(start) ?? [];
        if (!lengths.includes(word.length - 1)) lengths.push(word.length - 1);
        this.#stemLengths.set(
          start,
          lengths.sort((a, b) => b - a),
        );
      }
      branch.next ??= new Map();
      const child = branch.next.get(word) ?? {};
      branch.next.set(word, child);
      branch = child;
    }
    branch.concepts ??= [];
    if (!branch.concepts.includes(concept)) branch.concepts.push(concept);
  }
}

let englishTree: PhraseTree | undefined;
let worldTree: PhraseTree | undefined;

/** English sentences get a tree of their own, as short words such as "pas", "sin" and "dit" mean other things there. */
export function phraseTree(isEnglish: boolean): PhraseTree {
  if (isEnglish) {
    englishTree ??= new PhraseTree([english]);
    return englishTree;
  }
  worldTree ??= new PhraseTree(ALL_LANGUAGES);
  return worldTree;
}
