/** Typing a few letters and clicking a suggestion are two steps, of which the first alone is unverified. */
import type { FormField } from "#protocol/commands/forms.ts";
import type { TabEvents } from "#protocol/schemas.ts";
import { lettersOf } from "../form-filling.ts";
import type { StepResult } from "./describe.ts";
import type { DoStep } from "./read-steps.ts";

const NOT_CHOSEN = "unverified: nothing is chosen yet";

/** Whether a click has taken a suggestion for the last value of the form before it. */
export function hasChosen(
  form: DoStep | undefined,
  filled: StepResult | undefined,
  { used_target: used }: StepResult,
): boolean {
  const typed = lettersOf(String((form?.params.fields as FormField[] | undefined)?.at(-1)?.value ?? ""));
  const isOpen = filled?.notes?.filter((note) => note.startsWith(NOT_CHOSEN)).length === 1;
  const isOfLast =
    filled?.fields?.findIndex(({ verified }) => verified !== "confirmed") === (filled?.fields?.length ?? 0) - 1;
  return isOpen && isOfLast && typed !== "" && lettersOf(used?.name ?? "").includes(typed);
}

/** The typed text is no value any more, so there is nothing to doubt of it. The click's own remark says what was chosen. */
export function forgetTypedText(filled: StepResult, events: TabEvents): void {
  filled.fields?.pop();
  filled.verified = filled.fields?.[0] && "confirmed";
  const notes = events.notes?.toSpliced(
    events.notes.findLastIndex((note) => note.startsWith(NOT_CHOSEN)),
    1,
  );
  events.notes = notes?.[0] ? notes : undefined;
}
