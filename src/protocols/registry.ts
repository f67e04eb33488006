import { unknownIdError } from "../base/index.js";
import { FAMILY_SYNTAXES } from "./dialects/families.js";
import { markersAsText } from "./dialects/markup.js";
import { commandProtocols } from "./notations/command-protocols.js";
import { graphqlProtocol } from "./notations/graphql-protocol.js";
import { jsonProtocols } from "./notations/json-protocols.js";
import { jsonReply, jsonReplyProtocol } from "./notations/json-reply-protocol.js";
import { keyValueProtocol } from "./notations/key-value-protocol.js";
import { lineProtocols } from "./notations/line-protocols.js";
import { namedJsonProtocols } from "./notations/named-json-protocols.js";
import { proseIntent } from "./notations/prose-calls.js";
import { proseProtocols } from "./notations/prose-protocols.js";
import { pythonProtocols } from "./notations/python-protocols.js";
import { sexprProtocol } from "./notations/sexpr-protocol.js";
import { sqlProtocol } from "./notations/sql-protocol.js";
import { tableProtocol } from "./notations/table-protocol.js";
import { tomlProtocol } from "./notations/toml-protocol.js";
import { xmlProtocols } from "./notations/xml-protocols.js";
import { yamlProtocol } from "./notations/yaml-protocol.js";
import type { Protocol } from "./protocol.js";
import type { Syntax } from "./reading/syntax.js";

export const PROTOCOLS: readonly Protocol[] = [
  ...jsonProtocols,
  jsonReplyProtocol,
  ...xmlProtocols,
  ...pythonProtocols,
  ...namedJsonProtocols,
  yamlProtocol,
  tomlProtocol,
  sqlProtocol,
  graphqlProtocol,
  sexprProtocol,
  ...commandProtocols,
  tableProtocol,
  keyValueProtocol,
  ...lineProtocols,
  ...proseProtocols,
];

/** Prose is a call, and JSON with an "answer" is prose, only where that was asked for. */
const ONLY_WHEN_ASKED = new Set([proseIntent, jsonReply]);

/** What lenient parsing reads besides the asked protocol. */
export const LENIENT_SYNTAXES: readonly Syntax[] = [
  ...new Set(PROTOCOLS.flatMap((protocol) => protocol.syntaxes).filter((syntax) => !ONLY_WHEN_ASKED.has(syntax))),
  ...FAMILY_SYNTAXES,
];

const byId = new Map(PROTOCOLS.map((protocol) => [protocol.id, protocol]));

/** The protocol with this id. A protocol value is passed through. */
export function getProtocol(protocol: string | Protocol): Protocol {
  const found = typeof protocol === "object" ? protocol : byId.get(protocol);
  if (found) return found;
  throw unknownIdError("protocol", String(protocol), [...byId.keys()], {
    code: "unknown_protocol",
    listing: "`haft evidence protocols` lists them.",
  });
}

/** For a reply to a request without tools. Parsed strictly, it reads no call and keeps all text. It still writes calls. */
export const NO_CALLS: Protocol = {
  ...getProtocol("tool_call_tags"),
  id: "none",
  syntaxes: [markersAsText],
  grammar: undefined,
};
