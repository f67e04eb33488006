/**
 * Turns drafts that may be withdrawn into a stream that only grows. A new draft that starts with what was already sent
 * adds just the rest; any other follows as a new paragraph. Space at either end is never sent.
 */
export class Prose {
  /** The last draft of which anything was sent, as far as it was. */
  #sent = "";
  /** How much of that the present draft has repeated. Undefined once it has gone past it, or its own way. */
  #repeated: number | undefined = 0;
  #space = "";

  /** What to send, now that the draft has grown by `text`. */
  push(text: string): string {
    const words = text.trimEnd();
    if (words === "") {
      this.#space += text;
      return "";
    }
    const piece = this.#repeated === 0 ? words.trimStart() : this.#space + words;
    this.#space = text.slice(words.length);
    const fresh = this.#beyondRepeat(piece);
    if (fresh !== undefined) {
      this.#sent += fresh;
      return fresh;
    }
    this.#sent = this.#sent.slice(0, this.#repeated) + piece;
    this.#repeated = undefined;
    return `\n\n${this.#sent}`;
  }

  restart(): void {
    this.#repeated = 0;
    this.#space = "";
  }

  /** What is left to send of the final text. */
  finish(text: string): string {
    this.restart();
    return this.push(text);
  }

  /** The part of `piece` that is new, or undefined if it contradicts what was sent. */
  #beyondRepeat(piece: string): string | undefined {
    if (this.#repeated === undefined) return piece;
    const known = this.#sent.slice(this.#repeated, this.#repeated + piece.length);
    if (!piece.startsWith(known)) return undefined;
    this.#repeated = known.length < piece.length ? undefined : this.#repeated + known.length;
    return piece.slice(known.length);
  }
}
