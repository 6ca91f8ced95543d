import type { AnyCommand, ParamsOf, ResultOf } from "#protocol/command.ts";
import type { doSteps } from "#protocol/commands/do.ts";
import type { FieldVerdict } from "#protocol/commands/forms.ts";
import type { OpenDialog } from "#protocol/commands/get.ts";
import { click } from "#protocol/commands/pointer.ts";
import { type ErrorData, TabreinError } from "#protocol/errors.ts";
import type { Params } from "#protocol/messages.ts";
import type { SnapshotDelta, TabEvents } from "#protocol/schemas.ts";
import { addTabEvents } from "#protocol/tab-events.ts";
import { plural, quote } from "#protocol/text.ts";
import type { Progress } from "../../base/progress.ts";
import { originOf } from "../../policy/session-limits.ts";
import type { RunStep } from "../flows/run.ts";
import { lettersOf } from "../form-filling.ts";
import { Steps } from "../steps.ts";
import { describeDone, isWithoutEffect, remarksOnStep, type StepResult } from "./describe.ts";
import { type DoStep, readSteps } from "./read-steps.ts";
import { titleLinkOf } from "./row-title.ts";
import { forgetTypedText, hasChosen } from "./suggestion.ts";
import { answerTo, Questions, submitButton } from "./unnamed-buttons.ts";

type DoParams = ParamsOf<typeof doSteps>;

/** One `do`. */
export class Doing {
  readonly #params: DoParams;
  readonly #plan: DoStep[];
  readonly #steps: Steps;
  readonly #soFar: TabEvents & { done: string[] } = { done: [] };
  readonly #passage = { wasInDialog: false, confirms: false };
  readonly #taken: { step: DoStep; result: StepResult; more: string[] }[] = [];
  readonly #questions = new Questions();
  #dialogsBefore: OpenDialog[] = [];
  #clickedOnPage = "";
  #delta: SnapshotDelta | undefined;

  constructor(params: DoParams, runStep: RunStep, progress: Progress) {
    this.#params = params;
    this.#plan = readSteps(params.steps);
    this.#steps = new Steps(params.tab_id, runStep, progress, (events) => addTabEvents(this.#soFar, events));
    // The request may be ended from outside at any moment.
    Object.assign(progress.request, { errorData: this.#soFar as ErrorData, passage: this.#passage });
  }

  async run(firstUrl: string): Promise<ResultOf<typeof doSteps>> {
    for (const [at, step] of this.#plan.entries()) {
      const next = this.#plan[at + 1];
      const repeated = repeats(step, this.#clickedOnPage);
      const taking = step.keyword === "confirm" ? this.#confirm(step, next) : this.#take(step, next, repeated);
      const result = await taking.catch((error: TabreinError) => {
        const set = fieldsOf(error).filter(({ verified }) => /^(?:confirmed|unverified)$/.test(verified));
        if (set[0]) this.#soFar.done.push(`${plural(set.length, "field")} set`);
        throw failureAt(step, repeated, error);
      });
      if (result)
        checkMayGoOn(
          step,
          result,
          this.#plan.slice(at + 1).some(({ keyword }) => keyword !== "confirm"),
        );
    }
    const results = this.#taken.map(({ result }) => result);
    const verdicts = results.flatMap(({ verified }) => verified ?? []);
    const url = results.findLast((each) => each.navigated_to)?.navigated_to;
    const remarks = new Set(this.#taken.flatMap(({ step, result, more }) => [...remarksOnStep(step, result), ...more]));
    if (url && originOf(url) !== originOf(firstUrl)) remarks.add(`a page of ${originOf(url)}`);
    return {
      tab_id: (results.at(-1) as StepResult).tab_id,
      ...this.#soFar,
      steps: this.#params.steps.length,
      remarks: [...remarks],
      verified: verdicts.includes("unverified") ? "unverified" : verdicts[0],
      navigated_to: url,
      snapshot_delta: this.#delta,
    };
  }

  async #take(step: DoStep, next: DoStep | undefined, repeated: boolean): Promise<StepResult> {
    if (next?.keyword === "confirm") this.#dialogsBefore = await this.#steps.get({ what: "dialogs" });
    const first = await this.#act(step.command, await this.#paramsOf(step, repeated), next);
    const isMiss = step.command === click && isWithoutEffect(first);
    const link = isMiss ? await titleLinkOf(first.used_target, this.#steps) : undefined;
    const result = link ? await this.#act(click, { target: { ref: link.ref } }, next) : first;
    const before = this.#taken.at(-1);
    if (before && hasChosen(before.step, before.result, result)) forgetTypedText(before.result, this.#soFar);
    return this.#record(step, result);
  }

  async #paramsOf({ keyword, params }: DoStep, repeated: boolean): Promise<Params> {
    if (keyword === "submit")
      return { target: { ref: submitButton(await this.#steps.get({ what: "submit" }), this.#lastUsed).ref } };
    return repeated ? { target: { ...params.target, filters: [{ state: "in a dialog" }] } } : params;
  }

  /** Gives nothing if there was nothing to answer. */
  async #confirm(step: DoStep, next: DoStep | undefined): Promise<StepResult | undefined> {
    const answer = answerTo(await this.#steps.get({ what: "dialogs" }), this.#dialogsBefore, this.#lastUsed);
    if (answer) {
      const result = await this.#act(click, { target: { ref: answer.button.ref } }, next);
      return this.#record(step, result, this.#questions.remarkOn(answer));
    }
    const before = this.#taken.at(-1);
    if (!before?.result.dialogs) before?.more.push("no question seen");
    if (!next && this.#params.page_update === "delta") this.#delta = await this.#steps.news();
    return undefined;
  }

  get #lastUsed(): string {
    return this.#taken.findLast(({ result }) => result.used_target)?.result.used_target?.name ?? "";
  }

  #record(step: DoStep, result: StepResult, remark?: string): StepResult {
    this.#taken.push({ step, result, more: remark ? [remark] : [] });
    this.#soFar.done.push(remark ?? describeDone(step, result));
    this.#clickedOnPage = step.params.target && !this.#passage.wasInDialog ? (result.used_target?.name ?? "") : "";
    return result;
  }

  async #act(command: AnyCommand, own: Params, next: DoStep | undefined): Promise<StepResult> {
    const { page_update, dialog_text } = this.#params;
    this.#passage.confirms = next?.keyword === "confirm" && this.#params.dialog !== "accept";
    const dialog = this.#passage.confirms ? "accept" : this.#params.dialog;
    const params = { ...own, dialog, dialog_text, ...(!next && { page_update }) };
    const result = (await this.#steps.act(command, params)) as StepResult;
    this.#delta = result.snapshot_delta;
    return result;
  }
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
function checkMayGoOn({ number }: DoStep, { dialogs = [], opened_tabs: tabs }: StepResult, hasMore: boolean): void {
  if (dialogs.some(({ accepted, type }) => !accepted && type !== "alert"))
    throw new TabreinError(
      "value_rejected",
      `step ${number}: the page asked a question, which was dismissed`,
      "to answer yes, repeat that step and the rest with --dialog accept",
    );
  if (tabs && hasMore)
    throw new TabreinError(
      "not_found",
      `step ${number} has opened another tab, so the steps after it were not done`,
      "select the tab that they are meant for, and go on there",
    );
}

const fieldsOf = ({ data }: TabreinError): FieldVerdict[] => (data.fields as FieldVerdict[] | undefined) ?? [];

function failureAt({ number, params }: DoStep, repeated: boolean, error: TabreinError): TabreinError {
  const { code, message, hint, data } = error;
  const words = params.target?.words ?? params.target?.name ?? "";
  if (repeated && data.reason === "locator_not_found")
    return new TabreinError(
      code,
      `step ${number}: ${quote(words, 60)} repeats the step before, which has opened no dialog or menu with it`,
      `if that needed no confirmation, go on with the next step; ${quote(`text=${words}`, 70)} clicks such words again`,
      data,
    );
  const inForm = fieldsOf(error).findIndex(({ verified }) => verified === "rejected");
  return new TabreinError(code, `step ${number + Math.max(0, inForm)}: ${message}`, hint, data);
}
