/** Typing a few letters and clicking a suggestion are two steps, of which the first alone is unverified. */
import type { FormField } from "#protocol/commands/forms.ts";
import type { TabEvents } from "#protocol/schemas.ts";
import { NOT_CHOSEN } from "../../../common/page-api.ts";
import { lettersOf } from "../form-filling.ts";
import type { StepResult } from "./describe.ts";
import type { DoStep } from "./read-steps.ts";

const isOfTypedText = (note: string): boolean => note.startsWith(`unverified: ${NOT_CHOSEN}`);

/** Whether a click has taken a suggestion for the last value of the form before it. */
export function hasChosen(form: DoStep, filled: StepResult, { used_target: used }: StepResult): boolean {
  const typed = lettersOf(String((form.params.fields as FormField[] | undefined)?.at(-1)?.value ?? ""));
  const isOpen = filled.notes?.filter(isOfTypedText).length === 1;
  const isOfLast =
    filled.fields?.findIndex(({ verified }) => verified !== "confirmed") === (filled.fields?.length ?? 0) - 1;
  return isOpen && isOfLast && typed !== "" && lettersOf(used?.name ?? "").includes(typed);
}

/** The typed text is no value any more, so there is nothing to doubt of it. The click's own remark says what was chosen. */
export function forgetTypedText(filled: StepResult, events: TabEvents): void {
  filled.fields?.pop();
  filled.verified = filled.fields?.[0] && "confirmed";
  const notes = events.notes?.toSpliced(events.notes.findLastIndex(isOfTypedText), 1);
  events.notes = notes?.[0] ? notes : undefined;
}
