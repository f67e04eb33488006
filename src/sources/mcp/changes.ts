import { type Client, ProtocolError, type SubscriptionFilter } from "@modelcontextprotocol/client";
import { sleep } from "../../base/index.js";
import type { McpListener } from "./connection.js";

const LISTS = ["tools", "prompts", "resources"] as const;
const ACKNOWLEDGE_MS = 5000;
const REOPEN_MS = 1000;

export interface Following {
  signal: AbortSignal;
  /** Called when the server could not be asked to go on. */
  onFailure(error: unknown): void;
}

/** Tells the listener of changes to the server's lists, and to the resources that are subscribed to. */
export async function followLists(client: Client, listener: McpListener, following: Following): Promise<void> {
  for (const list of LISTS) {
    client.setNotificationHandler(`notifications/${list}/list_changed`, () => listener.onListChanged?.(list));
  }
  client.setNotificationHandler("notifications/resources/updated", ({ params }) => {
    listener.onResourceUpdated?.(params.uri);
  });
  const changing = LISTS.filter((list) => client.getServerCapabilities()?.[list]?.listChanged);
  if (client.getProtocolEra() !== "modern" || changing.length === 0) return;
  const filter = Object.fromEntries(changing.map((list) => [`${list}ListChanged`, true]));
  const catchUp = (): void => {
    for (const list of changing) listener.onListChanged?.(list);
  };
  // A server that will not report its changes can still be called.
  await keepListening(client, filter, catchUp, following).catch(() => {});
}

/** Opens a stream of the newer protocol, and opens it again whenever it ends, as a proxy's idle limit makes it. */
export async function keepListening(
  client: Client,
  filter: SubscriptionFilter,
  catchUp: () => void,
  { signal, onFailure }: Following,
): Promise<void> {
  const open = () => client.listen(filter, { signal, timeout: ACKNOWLEDGE_MS });
  let stream = await open();
  const reopen = async (): Promise<void> => {
    while ((await stream.closed) !== "local") {
      await sleep(REOPEN_MS, signal);
      stream = await open();
      catchUp();
    }
  };
  reopen().catch((error) => {
    if (!signal.aborted && !(error instanceof ProtocolError)) onFailure(error);
  });
}
