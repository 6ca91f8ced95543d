/** What a step of `do` has met, for its reply. */
import type { FieldVerdict } from "#protocol/commands/forms.ts";
import type { ActionResult } from "#protocol/schemas.ts";
import { describeElement } from "#protocol/target.ts";
import { clip, plural, quote } from "#protocol/text.ts";
import { lettersOf } from "../form-filling.ts";
import type { DoStep } from "./read-steps.ts";

export type StepResult = ActionResult & { fields?: FieldVerdict[] };

export const isWithoutEffect = (result: StepResult): boolean =>
  result.document_change_known && !result.document_changed && !result.navigated_to && !result.opened_tabs;

const remarksOn = (fields: FieldVerdict[]): string[] =>
  fields.flatMap(({ field, verified, label, holds }) =>
    [
      label && `${field} is ${quote(label, 60)}`,
      holds && `${field} holds ${quote(holds, 200)}`,
      verified !== "confirmed" && `${field} is unverified`,
    ].filter((remark) => typeof remark === "string"),
  );

export function describeDone({ params: { target, key } }: DoStep, result: StepResult): string {
  const { fields, used_target: used } = result;
  if (fields) return `${plural(fields.length, "field")} set`;
  const what =
    used && target
      ? describeElement({
          ref: "",
          role: used.name ? "" : used.role,
          name: clip(used.name, 40),
          context: (target.has_text ?? target.within) === undefined ? "" : clip(used.context, 40),
        })
      : `pressed ${quote(String(key), 40)}`;
  return isWithoutEffect(result) ? `${what} (no change)` : what;
}

/** Words may match a part of a name or of a row, and the reply then has to say which. A row's name goes on with its other texts. */
export function remarksOnStep(step: DoStep, result: StepResult): string[] {
  const { fields, used_target: used } = result;
  if (fields) return remarksOn(fields);
  if (step.keyword === "submit") return [describeDone(step, result)];
  const { words, text = words, name = text, has_text: place } = step.params.target ?? {};
  const [met, said] = [lettersOf(used?.name ?? ""), lettersOf(name ?? "")];
  const isAsNamed = name === undefined || met === said || (used?.role === "row" && met.startsWith(said));
  const isAsPlaced = place === undefined || lettersOf(used?.context ?? "") === lettersOf(place);
  return isAsNamed && isAsPlaced && !isWithoutEffect(result) ? [] : [describeDone(step, result)];
}
