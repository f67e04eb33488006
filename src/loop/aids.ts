import { unknownIdError } from "../base/index.js";

/** What the turn does to help a model, where the model and its profile allow. Each can be switched off. */
export const AIDS = ["grammar", "confidence", "fit", "optional", "further"] as const;
export type Aid = (typeof AIDS)[number];

export function checkAids(names: readonly string[] = []): void {
  const unknown = names.find((name) => !AIDS.includes(name as Aid));
  if (unknown !== undefined) throw unknownIdError("aid", unknown, AIDS, { code: "invalid_option" });
}
