import type { ParamsOf, ResultOf } from "#protocol/command.ts";
import type { doSteps } from "#protocol/commands/do.ts";
import type { FieldVerdict } from "#protocol/commands/forms.ts";
import { type ErrorData, TabreinError } from "#protocol/errors.ts";
import type { ActionResult, TabEvents } from "#protocol/schemas.ts";
import { addTabEvents } from "#protocol/tab-events.ts";
import { describeElement } from "#protocol/target.ts";
import { clip, plural, quote } from "#protocol/text.ts";
import type { Progress } from "../../base/progress.ts";
import type { RunStep } from "../flows/run.ts";
import { type DoStep, readSteps } from "./read-steps.ts";

type StepResult = ActionResult & { fields?: FieldVerdict[] };

/** One `do`. Each step is a request of its own, so that rules, holds and the log apply as to single commands. */
export async function runSteps(
  { steps: texts, page_update, tab_id, dialog, dialog_text }: ParamsOf<typeof doSteps>,
  runStep: RunStep,
  progress: Progress,
): Promise<ResultOf<typeof doSteps>> {
  const steps = readSteps(texts);
  const soFar: TabEvents & { done: string[] } = { done: [] };
  const remarks = new Set<string>();
  let last: Partial<ActionResult> = {};
  // The request may be ended from outside at any moment.
  progress.request.errorData = soFar as ErrorData;
  progress.request.isPassage = true;
  for (const step of steps) {
    const params = { ...step.params, tab_id, dialog, dialog_text, ...(step === steps.at(-1) && { page_update }) };
    const outcome = await runStep(step.command, params, progress, {});
    addTabEvents(soFar, ("error" in outcome ? outcome.error.data : outcome.result) as TabEvents);
    if ("error" in outcome) throw failureAt(step, outcome.error);
    const result = outcome.result as StepResult;
    const done = describeDone(step, result);
    soFar.done.push(done);
    if (!isAsSaid(step, result)) remarks.add(done);
    last = { navigated_to: result.navigated_to ?? last.navigated_to, snapshot_delta: result.snapshot_delta };
    // The steps that follow were written for a page on which this had gone ahead.
    if (result.dialogs?.some(({ accepted, type }) => !accepted && type !== "alert") && step !== steps.at(-1))
      throw new TabreinError(
        "value_rejected",
        `step ${step.number}: the page asked a question, which was dismissed`,
        "to answer yes, repeat that step and the rest with --dialog accept",
      );
  }
  return { ...soFar, ...last, steps: texts.length, remarks: [...remarks] };
}

function failureAt({ number }: DoStep, { code, message, hint, data }: TabreinError): TabreinError {
  const inForm = (data.fields as FieldVerdict[] | undefined)?.findIndex(({ verified }) => verified === "rejected");
  return new TabreinError(code, `step ${number + Math.max(0, inForm ?? 0)}: ${message}`, hint, data);
}

const isWithoutEffect = (result: StepResult): boolean =>
  result.document_change_known && !result.document_changed && !result.navigated_to;

const lettersOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** Words may match a part of a name, and the reply then has to say which. A row's name goes on with its other texts. */
function isAsSaid({ params }: DoStep, result: StepResult): boolean {
  const { fields, used_target: used } = result;
  if (fields) return fields.every(({ verified, holds }) => verified === "confirmed" && holds === undefined);
  if (isWithoutEffect(result)) return false;
  const { words, text = words, name = text } = params.target ?? {};
  if (!used || !name) return true;
  return used.role === "row"
    ? lettersOf(used.name).startsWith(lettersOf(name))
    : lettersOf(used.name) === lettersOf(name);
}

function describeDone({ params }: DoStep, result: StepResult): string {
  const { fields, used_target: used } = result;
  if (fields) {
    const remarks = fields.flatMap(({ field, verified, holds }) =>
      verified === "confirmed" ? (holds ? `${field} holds ${quote(holds, 200)}` : []) : `${field} is unverified`,
    );
    return `${plural(fields.length, "field")} ${remarks[0] ? `set (${remarks.join("; ")})` : "confirmed"}`;
  }
  const isPlaced = (params.target?.has_text ?? params.target?.within) !== undefined;
  const what =
    used && params.key === undefined
      ? describeElement({
          ref: "",
          role: used.name ? "" : used.role,
          name: clip(used.name, 40),
          context: isPlaced ? clip(used.context, 40) : "",
        })
      : `pressed ${quote(String(params.key), 40)}`;
  return isWithoutEffect(result) ? `${what} (no change)` : what;
}
