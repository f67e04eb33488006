import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/client";
import type { Json } from "../../base/index.js";
import { roundBigIntegers } from "./big-integers.js";

/** Hands a server's message to the SDK. Only an answer keeps its big integers, as the rest must pass the SDK's schemas. */
export function deliver(transport: Transport, message: JSONRPCMessage): void {
  try {
    transport.onmessage?.("method" in message ? (roundBigIntegers(message as Json) as JSONRPCMessage) : message);
  } catch {
    // The SDK quotes an answer that nobody waits for with JSON.stringify, which throws on a bigint.
  }
}
