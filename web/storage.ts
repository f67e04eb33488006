const FORMAT_VERSION = 1;

/** The theme outlives the tab. Tools, the key and the running job do not. */
type Name = "theme" | "tools" | "key" | "job";

const storageFor = (name: Name): Storage => (name === "theme" ? localStorage : sessionStorage);
const keyFor = (name: Name): string => `haft.playground.v${FORMAT_VERSION}.${name}`;

export function recall(name: Name): string | null {
  try {
    return storageFor(name).getItem(keyFor(name));
  } catch {
    return null;
  }
}

export function remember(name: Name, value: string | null): void {
  try {
    // Removed first, so that a value too large to store does not leave an older one to come back.
    storageFor(name).removeItem(keyFor(name));
    if (value !== null) storageFor(name).setItem(keyFor(name), value);
  } catch {
    // Storage may be full or forbidden. The page works without it.
  }
}
