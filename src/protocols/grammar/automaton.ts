import { BoundedCache } from "../../base/index.js";
import { type CharSet, hasChar, LAST_CHAR, unite } from "./char-set.js";
import { after, firstSets, type Language, NO_TEXT } from "./language.js";

export interface State {
  accepts: boolean;
  /** The characters that lead to each next state, by its index. */
  moves: Map<number, CharSet>;
}

/** Patterns come from outside, and a short one can need exponentially many states. */
const MOST_STATES = 400;
const LONGEST_KEY = 50_000;
const MOST_CACHED = 1000;

const cache = new BoundedCache<State[] | undefined>(MOST_CACHED);

/** The deterministic automaton of `language`, starting at state 0, or `undefined` if it would be too large. */
export function automatonOf(language: Language): State[] | undefined {
  return cache.remember(language.key, () => {
    const states = explore(language);
    return states && withoutDeadEnds(states);
  });
}

function explore(start: Language): State[] | undefined {
  const languages = [start];
  const indexes = new Map([[start.key, 0]]);
  const states: State[] = [];
  for (const language of languages) {
    if (languages.length > MOST_STATES || language.key.length > LONGEST_KEY) return undefined;
    const moves = new Map<number, CharSet>();
    for (const set of alikeChars(language)) {
      const next = after(language, set[0]?.[0] ?? 0);
      if (next === NO_TEXT) continue;
      const index = indexes.get(next.key) ?? languages.push(next) - 1;
      indexes.set(next.key, index);
      moves.set(index, unite(moves.get(index) ?? [], set));
    }
    states.push({ accepts: language.hasEmpty, moves });
  }
  return states;
}

/** All characters, in groups within which `language` treats every first character alike. */
function alikeChars(language: Language): CharSet[] {
  const sets = [...new Set(firstSets(language))];
  const edges = new Set([1]);
  for (const set of sets) for (const [first, last] of set) edges.add(first).add(last + 1);
  const starts = [...edges].filter((code) => code >= 1 && code <= LAST_CHAR).sort((a, b) => a - b);
  const groups = new Map<string, [number, number][]>();
  for (const [at, first] of starts.entries()) {
    const membership = sets.map((set) => Number(hasChar(set, first))).join("");
    const group = groups.get(membership) ?? [];
    groups.set(membership, group);
    group.push([first, (starts[at + 1] ?? LAST_CHAR + 1) - 1]);
  }
  return [...groups.values()];
}

/** A model that entered a state from which no text is accepted could never finish. */
function withoutDeadEnds(states: State[]): State[] {
  const live = new Set<number>();
  for (let known = -1; known < live.size; ) {
    known = live.size;
    for (let index = states.length - 1; index >= 0; index--) {
      const { accepts, moves } = states[index] as State;
      if (accepts || [...moves.keys()].some((next) => live.has(next))) live.add(index);
    }
  }
  return states.map(({ accepts, moves }) => ({ accepts, moves: new Map([...moves].filter(([to]) => live.has(to))) }));
}
