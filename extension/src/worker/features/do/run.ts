import type { ParamsOf, ResultOf } from "#protocol/command.ts";
import type { doSteps } from "#protocol/commands/do.ts";
import type { FieldVerdict } from "#protocol/commands/forms.ts";
import { type ErrorData, TabreinError } from "#protocol/errors.ts";
import type { TabEvents } from "#protocol/schemas.ts";
import { addTabEvents } from "#protocol/tab-events.ts";
import { plural, quote } from "#protocol/text.ts";
import type { Progress } from "../../base/progress.ts";
import { originOf } from "../../policy/session-limits.ts";
import type { RunStep } from "../flows/run.ts";
import { lettersOf } from "../form-filling.ts";
import { describeDone, remarksOnStep, type StepResult } from "./describe.ts";
import { type DoStep, readSteps } from "./read-steps.ts";
import { forgetTypedText, hasChosen } from "./suggestion.ts";

/** One `do`. Each step is a request of its own, so that rules, holds and the log apply as to single commands. */
export async function runSteps(
  { steps: texts, page_update, tab_id, dialog, dialog_text }: ParamsOf<typeof doSteps>,
  firstUrl: string,
  runStep: RunStep,
  progress: Progress,
): Promise<ResultOf<typeof doSteps>> {
  const steps = readSteps(texts);
  const soFar: TabEvents & { done: string[] } = { done: [] };
  const passage = { wasInDialog: false };
  const results: StepResult[] = [];
  let clickedOnPage = "";
  // The request may be ended from outside at any moment.
  Object.assign(progress.request, { errorData: soFar as ErrorData, passage });
  for (const step of steps) {
    const isLast = step === steps.at(-1);
    const confirms = repeats(step, clickedOnPage);
    const own = confirms ? { target: { ...step.params.target, filters: [{ state: "in a dialog" }] } } : step.params;
    const params = { ...own, tab_id, dialog, dialog_text, ...(isLast && { page_update }) };
    const outcome = await runStep(step.command, params, progress, {});
    addTabEvents(soFar, ("error" in outcome ? outcome.error.data : outcome.result) as TabEvents);
    if ("error" in outcome) {
      const set = fieldsOf(outcome.error).filter(({ verified }) => /^(?:confirmed|unverified)$/.test(verified));
      if (set[0]) soFar.done.push(`${plural(set.length, "field")} set`);
      throw failureAt(step, confirms, outcome.error);
    }
    const result = outcome.result as StepResult;
    if (hasChosen(steps[results.length - 1], results.at(-1), result))
      forgetTypedText(results.at(-1) as StepResult, soFar);
    soFar.done.push(describeDone(step, result));
    results.push(result);
    clickedOnPage = step.params.target && !passage.wasInDialog ? (result.used_target?.name ?? "") : "";
    checkMayGoOn(step, result, isLast);
  }
  const last = results.at(-1) as StepResult;
  const verdicts = results.flatMap(({ verified }) => verified ?? []);
  const url = results.findLast((each) => each.navigated_to)?.navigated_to;
  const remarks = new Set(steps.flatMap((step, at) => remarksOnStep(step, results[at] as StepResult)));
  if (url && originOf(url) !== originOf(firstUrl)) remarks.add(`a page of ${originOf(url)}`);
  return {
    tab_id: last.tab_id,
    ...soFar,
    steps: texts.length,
    remarks: [...remarks],
    verified: verdicts.includes("unverified") ? "unverified" : verdicts[0],
    navigated_to: url,
    snapshot_delta: last.snapshot_delta,
  };
}

/**
 * In `'Delete @ Bo' Delete`, the second step is a guess at a confirmation. If none has come, it must not take the Delete
 * of whatever is left.
 */
function repeats({ params: { target } }: DoStep, clicked: string): boolean {
  const { words, name = words, has_text: place = target?.within } = target ?? {};
  const said = lettersOf(name ?? "");
  return place === undefined && said !== "" && lettersOf(clicked).startsWith(said);
}

/** The steps that follow were written for a page on which this one had gone ahead. */
function checkMayGoOn({ number }: DoStep, { dialogs = [], opened_tabs: tabs }: StepResult, isLast: boolean): void {
  if (dialogs.some(({ accepted, type }) => !accepted && type !== "alert"))
    throw new TabreinError(
      "value_rejected",
      `step ${number}: the page asked a question, which was dismissed`,
      "to answer yes, repeat that step and the rest with --dialog accept",
    );
  if (tabs && !isLast)
    throw new TabreinError(
      "not_found",
      `step ${number} has opened another tab, so the steps after it were not done`,
      "select the tab that they are meant for, and go on there",
    );
}

const fieldsOf = ({ data }: TabreinError): FieldVerdict[] => (data.fields as FieldVerdict[] | undefined) ?? [];

function failureAt({ number, params }: DoStep, confirms: boolean, error: TabreinError): TabreinError {
  const { code, message, hint, data } = error;
  const words = params.target?.words ?? params.target?.name ?? "";
  if (confirms && data.reason === "locator_not_found")
    return new TabreinError(
      code,
      `step ${number}: ${quote(words, 60)} repeats the step before, which has opened no dialog or menu with it`,
      `if that needed no confirmation, go on with the next step; ${quote(`text=${words}`, 70)} clicks such words again`,
      data,
    );
  const inForm = fieldsOf(error).findIndex(({ verified }) => verified === "rejected");
  return new TabreinError(code, `step ${number + Math.max(0, inForm)}: ${message}`, hint, data);
}
