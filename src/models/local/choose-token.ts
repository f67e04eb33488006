/** How many of the likeliest tokens the runtime reports. Listing all of them takes a third as long as decoding one. */
export const CANDIDATES = 40;
const TOP_PROBABILITY = 0.95;

/** Tokens and their probabilities, the likeliest first. */
export type Candidates = ReadonlyMap<number, number>;

/** Picks among the allowed candidates: the likeliest at temperature 0, else at random. None may be allowed. */
export function chooseToken(
  candidates: Candidates,
  isAllowed: (token: number) => boolean,
  temperature: number,
  random: () => number = Math.random,
): number | undefined {
  if (temperature === 0) {
    for (const token of candidates.keys()) if (isAllowed(token)) return token;
    return undefined;
  }
  const allowed = [...candidates].filter(([token]) => isAllowed(token));
  const best = allowed[0]?.[1] ?? 0;
  let spare = TOP_PROBABILITY * allowed.reduce((sum, [, probability]) => sum + probability, 0);
  const weighted: { token: number; upTo: number }[] = [];
  let total = 0;
  for (const [token, probability] of allowed) {
    if (spare <= 0) break;
    spare -= probability;
    total += (probability / best) ** (1 / temperature);
    weighted.push({ token, upTo: total });
  }
  const drawn = random() * total;
  return weighted.find(({ upTo }) => drawn < upTo)?.token ?? allowed[0]?.[0];
}
