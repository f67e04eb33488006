import { enforceNesting, isObject, maskSecrets, stringifyJson, tryParseJson } from "../../base/index.js";
import { type Connection, PREFIX, unavailableError } from "./connection.js";

/** Redis drops a subscriber that has megabytes waiting, so a longer message is left under a key and fetched. */
const LONGEST_PUBLISHED = 64_000;
const PARCEL_SECONDS = 60;
const PARCEL = `${PREFIX}:parcel:`;

/** Whether anybody was listening. `undefined` if Redis could not be asked. */
export type Reached = boolean | undefined;

/** Messages between processes. One may be lost, so whoever needs an answer asks again. */
export interface Mailbox<Message> {
  address: string;
  /** The `secrets` are masked wherever its text holds them. */
  send(to: string, message: Message, secrets?: readonly string[]): Promise<Reached>;
}

export const inboxChannel = (address: string): string => `${PREFIX}:inbox:${address}`;

/** `presence` names more channels to be counted on. If Redis refuses, the connection is closed. */
export async function openMailbox<Message>(
  connection: Connection,
  receive: (message: Message) => void,
  presence: readonly string[] = [],
): Promise<Mailbox<Message>> {
  const { redis, subscriber } = connection;
  const address = crypto.randomUUID();
  const deliver = (text: string | null): void => {
    const message = tryParseJson(text ?? "");
    if (isObject(message)) receive(message as Message);
  };
  subscriber.on("message", (channel: string, text: string) => {
    if (channel !== inboxChannel(address)) return;
    if (!text.startsWith(PARCEL)) deliver(text);
    else redis.getdel(text).then(deliver, () => {});
  });
  await subscriber.subscribe(inboxChannel(address), ...presence).catch(async (error: unknown) => {
    await connection.close();
    throw unavailableError(connection.address, error);
  });
  return {
    address,
    async send(to, message, secrets = []) {
      // The other end could not read it, and would be asked for ever.
      enforceNesting(message, "a message for a worker");
      const mask = (value: unknown): unknown => (typeof value === "string" ? maskSecrets(value, secrets) : value);
      const text = stringifyJson(message, undefined, secrets.length > 0 ? mask : undefined);
      try {
        const parcel = text.length > LONGEST_PUBLISHED ? `${PARCEL}${crypto.randomUUID()}` : undefined;
        if (parcel) await redis.set(parcel, text, "EX", PARCEL_SECONDS);
        return (await redis.publish(inboxChannel(to), parcel ?? text)) > 0;
      } catch {
        return undefined;
      }
    },
  };
}

/** A subscription ends with its process, so this tells who is alive without waiting for anything to expire. */
export async function countListeners({ redis }: Connection, channel: string): Promise<number> {
  const [, count] = await redis.pubsub("NUMSUB", channel);
  return Number(count);
}
