import { type CoreFields, type Domain, PEOPLE } from "./domain.js";
import { GOING_OUT } from "./domains-going-out.js";
import { HOME_AND_WORK } from "./domains-home-and-work.js";
import { choice, count, date, extra, type Field, list, text } from "./field.js";

const DOMAINS: readonly Domain[] = [...GOING_OUT, ...HOME_AND_WORK];

type OperationKind = "create" | "search" | "quote" | "update" | "copy" | "cancel";

/** Something that can be done in a domain. Those of one domain share most fields, which makes them near misses. */
export interface Operation {
  kind: OperationKind;
  domain: Domain;
  name: string;
  description: string;
  /** The sentence that tiers 3 and up add to the description. */
  remark: string;
  /** The name of the object that holds the nested fields. */
  group: string;
  fields: CoreFields;
  /** Ways to start a request. In those of an operation on a stored record, `{}` stands for the record. */
  openings: readonly string[];
  /** Set in a catalogue so large that each operation is offered to several teams. */
  team?: string;
}

/** The record's id: the first field of every operation on a stored record. */
export const RECORD_ID = "id";

export function takesId(operation: Operation): boolean {
  return operation.fields[0].name === RECORD_ID;
}

export function capitalised(sentence: string): string {
  return sentence.charAt(0).toUpperCase() + sentence.slice(1);
}

/** The ids of the records that a domain starts with. */
export function storedIds({ idPrefix }: Domain): string[] {
  return [1042, 1187, 2203, 2519, 3076, 3348, 4410, 4965].map((number) => `${idPrefix}-${number}`);
}

function operationsOf(domain: Domain): Operation[] {
  const { id, noun, fields } = domain;
  const one = `${/^[aeiou]/.test(noun) ? "an" : "a"} ${noun}`;
  const many = noun.endsWith("s") ? `${noun}es` : `${noun.replace(/ry$/, "rie")}s`;
  const recordId = text(RECORD_ID, `Id of the ${noun}`, `${noun} {}`, storedIds(domain));
  const [, ...changeable] = fields;
  const operations: Omit<Operation, "domain">[] = [
    {
      kind: "create",
      name: `${id}_${domain.verb}`,
      description: `${capitalised(domain.ask)}.`,
      remark: `Makes a new ${noun} from scratch and returns its id.`,
      group: "details",
      fields,
      openings: [domain.ask],
    },
    {
      kind: "search",
      name: `${id}_search`,
      description: `Find the user's existing ${many}.`,
      remark: "Returns those that match every value given, and changes nothing.",
      group: "filters",
      fields,
      openings: [`find my existing ${many}`, `look up the ${many} I already have`],
    },
    {
      kind: "quote",
      name: `${id}_quote`,
      description: `Get the price of ${one}.`,
      remark: "Only works out the cost, and commits to nothing.",
      group: "details",
      fields,
      openings: [`get me a price for ${one}`, `tell me what I would pay for ${one}`],
    },
    {
      kind: "update",
      name: `${id}_update`,
      description: `Change an existing ${noun}.`,
      remark: "Values that are left out stay as they are.",
      group: "changes",
      fields: [recordId, ...changeable],
      openings: ["change {} to one", "amend {} so that it becomes one"],
    },
    {
      kind: "copy",
      name: `${id}_copy`,
      description: `Duplicate an existing ${noun}, with some values replaced.`,
      remark: "The original is kept, and the copy gets an id of its own.",
      group: "overrides",
      fields: [recordId, ...changeable],
      openings: ["duplicate {}, making the copy one", "keep {} and make a copy of it"],
    },
    {
      kind: "cancel",
      name: `${id}_cancel`,
      description: `Cancel an existing ${noun}.`,
      remark: "It stays in the archive for a time, and can no longer be changed.",
      group: "settings",
      fields: [recordId, ...CANCELLATION],
      openings: ["cancel {}", "call off {}"],
    },
  ];
  return operations.filter(({ kind }) => kind !== "quote" || domain.priced).map((each) => ({ ...each, domain }));
}

const CANCELLATION: readonly [Field, Field, Field, Field, Field] = [
  date("effective_date", "Day the cancellation takes effect", "as of {}"),
  choice("reason", "Why it is cancelled", "because it is {}", ["unneeded", "mistaken", "outdated"]),
  count("keep_days", "Days to keep it in the archive", "keeping it archived for {} days", 90),
  list("witnesses", "People who witness the cancellation", "witnessed by {}", PEOPLE),
  extra("a written receipt"),
];

export const OPERATIONS: readonly Operation[] = DOMAINS.flatMap(operationsOf);
