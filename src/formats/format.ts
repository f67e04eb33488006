import type { JsonObject } from "../base/index.js";
import type { Field, NameCase, TypeView } from "../tools/index.js";

/** A tool as a format sees it: already stripped and renamed as the options ask. */
export interface ToolView {
  name: string;
  /** The name in Pascal case, unique in the list, for naming types after the tool. */
  typeName: string;
  /** The description, then any rule that no single field holds, such as a choice between sets of arguments. */
  description: string;
  /** The group that the tool belongs to: its declared domain, the namespace in its name, or "tools". */
  domain: string;
  fields: Field[];
  returns?: TypeView;
  /** The same tool for formats that print JSON Schema. */
  definition: { name: string; description?: string; parameters: JsonObject; returns?: JsonObject };
}

/** The names that a notation can write. Any other is shown in a spelling that the parser maps back. */
export interface Identifiers {
  pattern: RegExp;
  /** Keywords. They are shown with an underscore after them. */
  reserved?: ReadonlySet<string>;
  /** The notation's convention, used unless the caller asks for another. */
  toolCase?: NameCase;
  fieldCase?: NameCase;
  /** Fields inside an argument are quoted or only documented, so these rules do not bind them. */
  topLevelOnly?: boolean;
}

/** A way to write tools into a prompt. */
export interface Format {
  id: string;
  family: string;
  /** The id of the protocol that models are asked to answer in, unless the caller names another. */
  defaultProtocol: string;
  render(tools: readonly ToolView[], options: { minify: boolean }): string;
  name?: string;
  summary?: string;
  /** Where the notation is in real use. */
  origin?: string;
  identifiers?: Identifiers;
  /** What the format leaves out on purpose. */
  hides?: "arguments" | "nested";
  /** Its own opening for the system prompt. The tools then come last, so that other tools share all before them. */
  opening?: string;
  /** It renders a menu, and the chosen tool's schema follows in a second turn. */
  twoStage?: boolean;
}

export type FamilyMember = Omit<Format, "family" | "defaultProtocol"> & {
  name: string;
  summary: string;
  defaultProtocol?: string;
};

/** The formats of one family, each taking from `shared` what it does not set itself. */
export function family(id: string, members: readonly FamilyMember[], shared: Partial<Format> = {}): Format[] {
  return members.map((member) => ({ family: id, defaultProtocol: "json_object", ...shared, ...member }));
}
