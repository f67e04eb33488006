import { type Deferred, deferred } from "../../base/index.js";
import type { Mailbox } from "./mailbox.js";
import { CLAIM, errorOf, type Message, Pulse, type Question } from "./protocol.js";

/** An open question is asked again at these beats of each cycle. An outage starts the cycle anew. */
const REPEAT_AT = [2, 6];
const REPEAT_CYCLE = 12;

/** A worker's line to the submitter of one item. */
export class Line {
  readonly lease = crypto.randomUUID();
  readonly #ended = new AbortController();
  /** Aborts when the item is no longer this worker's. */
  readonly signal: AbortSignal = this.#ended.signal;
  /** Never sent, whatever a tool or a model puts them in. */
  secrets: readonly string[] = [];
  readonly #pulse = new Pulse();
  readonly #open = new Map<number, { question: Question; beats: number; answer: Deferred<unknown> }>();
  #asked = 0;

  constructor(
    private readonly mailbox: Mailbox<Message>,
    private readonly submitter: string,
  ) {}

  async ask(topic: string, input: unknown): Promise<unknown> {
    this.signal.throwIfAborted();
    const question: Question = { type: "question", id: this.#asked++, topic, input };
    const answer = deferred<unknown>();
    this.#open.set(question.id, { question, beats: 0, answer });
    this.#send(question).then(
      // Most likely the ticket has outlived its run. If not, the submitter will post another.
      (reached) => reached === false && topic === CLAIM && this.#end(),
      answer.reject,
    );
    return answer.promise.finally(() => this.#open.delete(question.id));
  }

  receive(message: Message): void {
    this.#pulse.heard();
    if (message.type === "end") this.#end();
    if (message.type !== "answer") return;
    const answer = this.#open.get(message.id)?.answer;
    if (message.error) answer?.reject(errorOf(message.error));
    else answer?.resolve(message.value);
  }

  async beat(): Promise<void> {
    const reached = await this.#send({ type: "beat" });
    if (this.#pulse.hasStopped(reached)) this.#end();
    for (const open of this.#open.values()) {
      open.beats = reached ? open.beats + 1 : 0;
      if (REPEAT_AT.includes(open.beats % REPEAT_CYCLE)) void this.#send(open.question);
    }
  }

  /** Lets another worker have the item at once. */
  async handBack(): Promise<void> {
    this.#end();
    await this.#send({ type: "end" });
  }

  #send(body: Question | { type: "beat" } | { type: "end" }): ReturnType<Mailbox<Message>["send"]> {
    return this.mailbox.send(this.submitter, { ...body, from: this.mailbox.address, lease: this.lease }, this.secrets);
  }

  #end(): void {
    this.#ended.abort();
    for (const { answer } of this.#open.values()) answer.reject(this.signal.reason);
  }
}
