import { lengthOf } from "../values/python-text.js";

export type Splitter =
  | { type: "none" }
  | { type: "simple"; size: number; overlap: number }
  | { type: "recursive_character"; size: number; overlap: number; separators: string[]; keepsSeparator: boolean };

type Recursive = Extract<Splitter, { type: "recursive_character" }>;

interface Piece {
  text: string;
  /** The dropped separator that stood before it, which comes back if it is joined to the piece before. */
  gap: string;
  /** A window of a longer text, which already overlaps its neighbours. */
  isWindow?: boolean;
}

/** Sizes count code points. */
export function split(text: string, splitter: Splitter): string[] {
  if (splitter.type === "none") return [text];
  if (splitter.type === "simple") return windows(text, splitter);
  if (lengthOf(text) <= splitter.size) return [text];
  return pack(cut({ text, gap: "" }, splitter.separators, splitter), splitter);
}

function windows(text: string, { size, overlap }: { size: number; overlap: number }): string[] {
  const characters = lengthOf(text) === text.length ? undefined : [...text];
  const chunks: string[] = [];
  for (let start = 0; start < (characters ?? text).length; start += size - overlap)
    chunks.push(characters?.slice(start, start + size).join("") ?? text.slice(start, start + size));
  return chunks;
}

/** Cuts at the first separator, then whatever is still too long at the next. */
function* cut(piece: Piece, [separator, ...finer]: string[], splitter: Recursive): Generator<Piece> {
  if (lengthOf(piece.text) <= splitter.size) return yield piece;
  if (separator === undefined) {
    const chunks = windows(piece.text, splitter);
    // Such a window holds nothing that the one before does not.
    while (lengthOf(chunks.at(-1) ?? "") < splitter.overlap) chunks.pop();
    for (const text of chunks) yield { text, gap: "", isWindow: true };
    return;
  }
  const parts = separator === "" ? [...piece.text] : piece.text.split(separator);
  const [kept, dropped] = splitter.keepsSeparator ? [separator, ""] : ["", separator];
  for (const [at, part] of parts.entries())
    yield* cut(
      { text: at < parts.length - 1 ? part + kept : part, gap: at === 0 ? piece.gap : dropped },
      finer,
      splitter,
    );
}

/** Joins neighbours while they fit. A chunk that is filled to the last character lends its end to the next. */
function pack(pieces: Iterable<Piece>, { size, overlap }: Recursive): string[] {
  const chunks: string[] = [];
  let [chunk, length, gap, afterWindow] = ["", 0, "", false];
  for (const { text, gap: before, isWindow = false } of pieces) {
    gap += before;
    if (text === "") continue;
    if (length > 0 && (isWindow || length + lengthOf(gap + text) > size)) {
      chunks.push(chunk);
      length = length === size && !isWindow && !afterWindow ? overlap : 0;
      chunk = length > 0 ? [...chunk].slice(-length).join("") : "";
    }
    const added = length > 0 ? gap + text : text;
    [chunk, length, gap, afterWindow] = [chunk + added, length + lengthOf(added), "", isWindow];
  }
  return length > 0 ? [...chunks, chunk] : chunks;
}
