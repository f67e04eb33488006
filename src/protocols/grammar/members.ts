import { choice, EMPTY, type Expression, NOTHING, repeat, sequence } from "./expression.js";
import type { Rules } from "./rules.js";

export const FIELD_ORDERS = ["flexible", "schema"] as const;
export type FieldOrder = (typeof FIELD_ORDERS)[number];

/** A field with its key and value, as it is written. */
interface Member {
  name: string;
  written: Expression;
  required: boolean;
}

interface MemberList {
  members: readonly Member[];
  /** Any number of these may follow the members. */
  extra: Expression;
  separator: string;
  mayBeEmpty: boolean;
  order: FieldOrder;
}

/** To write no field twice, a grammar needs a rule for each set of fields that may have been written. */
const MOST_STATES = 64;

/**
 * The members of an object, each at most once. Required ones keep the schema's order, so their keys are forced text.
 * An optional one may come at its place or at any later one: a model that passed it over can still go back for it.
 * In a large object only the first few optional members are that free, and the rest keep their order.
 */
export function memberList(rules: Rules, list: MemberList): Expression {
  const { separator, extra } = list;
  const members = list.members
    .filter((member) => member.required || member.written !== NOTHING)
    .map((member) => ({ ...member, written: rules.shared(`${member.name}-field`, member.written) }));
  const free = members.filter((member) => !member.required).slice(0, list.order === "schema" ? 0 : freeCount(members));
  const ordered = members.filter((member) => !free.includes(member));
  const lastRequired = ordered.findLastIndex((member) => member.required);
  const opensAt = free.map((member) => {
    const earlier = members.slice(0, members.indexOf(member)).findLast(({ required }) => required);
    return earlier ? ordered.indexOf(earlier) + 1 : 0;
  });
  const extras = sequence(extra, repeat(sequence(separator, extra)));

  // Both are indexed by the set of free members written so far, as bits, and are filled from the last place back.
  let tails: Expression[] = [];
  let nextOrdered: Expression[] = [];
  let first = NOTHING;
  for (let place = ordered.length; place >= 0; place--) {
    const member = ordered[place];
    const [laterTails, laterOrdered] = [tails, nextOrdered];
    [tails, nextOrdered] = [[], []];
    for (let used = 2 ** free.length - 1; used >= 0; used--) {
      const taken = member ? sequence(member.written, laterTails[used] ?? NOTHING) : extras;
      const skipped = member?.required === false ? (laterOrdered[used] ?? NOTHING) : NOTHING;
      nextOrdered[used] = rules.shared("next", choice([taken, skipped]));
      const frees = free.map(({ written }, bit) =>
        used & (1 << bit) || place < (opensAt[bit] ?? 0)
          ? NOTHING
          : sequence(written, tails[used | (1 << bit)] ?? NOTHING),
      );
      const next = choice([...frees, nextOrdered[used] ?? NOTHING]);
      const end = place > lastRequired ? EMPTY : NOTHING;
      tails[used] = rules.shared("rest", choice([sequence(separator, next), end]));
      first = choice([next, list.mayBeEmpty ? end : NOTHING]);
    }
  }
  return first;
}

function freeCount(members: readonly Member[]): number {
  const optionalCount = members.filter((member) => !member.required).length;
  // Required members that come before every optional one add no sets.
  const span = members.length - members.findIndex((member) => !member.required);
  let count = 0;
  while (count < optionalCount && 2 ** (count + 1) * (span - count) <= MOST_STATES) count++;
  return count;
}
