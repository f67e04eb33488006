import { type CharSet, LAST_CHAR, unite } from "./char-set.js";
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

const cache = new Map<string, State[] | undefined>();

/** The deterministic automaton of `language`, starting at state 0, or `undefined` if it would be too large. */
export function automatonOf(language: Language): State[] | undefined {
  if (!cache.has(language.key)) {
    if (cache.size >= MOST_CACHED) cache.clear();
    const states = explore(language);
    cache.set(language.key, states && withoutDeadEnds(states));
  }
  return cache.get(language.key);
}

function explore(start: Language): State[] | undefined {
  const languages = [start];
  const indexes = new Map([[start.key, 0]]);
  const states: State[] = [];
  for (const language of languages) {
    if (languages.length > MOST_STATES || language.key.length > LONGEST_KEY) return undefined;
    const moves = new Map<number, CharSet>();
    for (const range of alikeRanges(language)) {
      const next = after(language, range[0]);
      if (next === NO_TEXT) continue;
      const index = indexes.get(next.key) ?? languages.push(next) - 1;
      indexes.set(next.key, index);
      moves.set(index, unite(moves.get(index) ?? [], [range]));
    }
    states.push({ accepts: language.hasEmpty, moves });
  }
  return states;
}

/** All characters, cut into ranges within which `language` treats every first character alike. */
function alikeRanges(language: Language): CharSet {
  const edges = firstSets(language).flatMap((set) => set.flatMap(([first, last]) => [first, last + 1]));
  const starts = [...new Set([1, ...edges])].filter((code) => code >= 1 && code <= LAST_CHAR).sort((a, b) => a - b);
  return starts.map((first, at) => [first, (starts[at + 1] ?? LAST_CHAR + 1) - 1]);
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
