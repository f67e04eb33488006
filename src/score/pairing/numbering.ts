/** A function that gives each new key the next number, from 0, and each known key its number again. */
export function numbering<K>(): (key: K) => number {
  const numbers = new Map<K, number>();
  return (key) => numbers.get(key) ?? numbers.set(key, numbers.size).size - 1;
}
