import type { Tokenizer } from "./llama-api.js";

/** A character has at most four bytes, so a longer run of tokens that does not decode never will. */
const MAX_HELD_TOKENS = 8;

/** Turns sampled tokens into text that is safe to show: whole characters, and nothing that may be a stop string. */
export class ReplyText {
  stopped = false;
  readonly #tokenizer: Pick<Tokenizer, "detokenize">;
  readonly #stops: readonly string[];
  /** The tokens decoded last. Some tokenizers drop a leading space unless they see what came before. */
  #before: readonly number[];
  #heldTokens: number[] = [];
  #heldText = "";

  constructor(tokenizer: Pick<Tokenizer, "detokenize">, before: readonly number[], stops: readonly string[] = []) {
    this.#tokenizer = tokenizer;
    this.#before = before;
    this.#stops = stops.filter((stop) => stop !== "");
  }

  get isMidCharacter(): boolean {
    return this.#heldTokens.length > 0;
  }

  /** The text that this token lets out, which may be none. */
  push(token: number): string {
    this.#heldTokens.push(token);
    const piece = this.#decodeHeld();
    if (piece.endsWith("\uFFFD") && this.#heldTokens.length < MAX_HELD_TOKENS) return "";
    this.#before = this.#heldTokens;
    this.#heldTokens = [];
    return this.#release(piece);
  }

  /** What was still held back when the reply ended, less half a character. */
  end(): string {
    if (this.stopped) return "";
    return this.#release(this.#decodeHeld().replace(/\uFFFD+$/, "")) + this.#heldText;
  }

  #decodeHeld(): string {
    // Control tokens are written out, since some models mark their tool calls with them.
    return this.#tokenizer.detokenize(this.#heldTokens, true, this.#before);
  }

  #release(piece: string): string {
    const text = this.#heldText + piece;
    const stopsAt = this.#stops.map((stop) => text.indexOf(stop)).filter((index) => index >= 0);
    this.stopped = stopsAt.length > 0;
    let end = this.stopped ? Math.min(...stopsAt) : 0;
    while (!this.stopped && end < text.length && !this.#stops.some((stop) => stop.startsWith(text.slice(end)))) end++;
    this.#heldText = this.stopped ? "" : text.slice(end);
    return text.slice(0, end);
  }
}
