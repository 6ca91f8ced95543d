import type { AnyCommand, ParamsOf, ResultOf } from "#protocol/command.ts";
import type { doSteps } from "#protocol/commands/do.ts";
import type { FieldVerdict } from "#protocol/commands/forms.ts";
import { get, type OpenDialog } from "#protocol/commands/get.ts";
import { click } from "#protocol/commands/pointer.ts";
import { snapshot } from "#protocol/commands/seeing.ts";
import { asDelta } from "#protocol/delta.ts";
import { type ErrorData, TabreinError } from "#protocol/errors.ts";
import type { Params } from "#protocol/messages.ts";
import type { SnapshotDelta, TabEvents } from "#protocol/schemas.ts";
import { addTabEvents } from "#protocol/tab-events.ts";
import type { ElementSummary } from "#protocol/target.ts";
import { plural, quote } from "#protocol/text.ts";
import type { Progress } from "../../base/progress.ts";
import { originOf } from "../../policy/session-limits.ts";
import type { RunStep } from "../flows/run.ts";
import { lettersOf } from "../form-filling.ts";
import { describeDone, isWithoutEffect, remarksOnStep, type StepResult } from "./describe.ts";
import { type DoStep, readSteps } from "./read-steps.ts";
import { forgetTypedText, hasChosen } from "./suggestion.ts";
import { answerTo, Questions, submitButton } from "./unnamed-buttons.ts";

/** How many rows are compared to tell titles from commands. */
const [MIN_ROWS, MAX_ROWS] = [3, 12];

type DoParams = ParamsOf<typeof doSteps>;

/** One `do`. Each step is a request of its own, so that rules, holds and the log apply as to single commands. */
export class Doing {
  readonly #params: DoParams;
  readonly #steps: DoStep[];
  readonly #runStep: RunStep;
  readonly #progress: Progress;
  readonly #soFar: TabEvents & { done: string[] } = { done: [] };
  readonly #passage = { wasInDialog: false, confirms: false };
  readonly #taken: { step: DoStep; result: StepResult; more: string[] }[] = [];
  readonly #questions = new Questions();
  #dialogsBefore: OpenDialog[] = [];
  #clickedOnPage = "";
  #delta: SnapshotDelta | undefined;

  constructor(params: DoParams, runStep: RunStep, progress: Progress) {
    this.#params = params;
    this.#steps = readSteps(params.steps);
    this.#runStep = runStep;
    this.#progress = progress;
    // The request may be ended from outside at any moment.
    Object.assign(progress.request, { errorData: this.#soFar as ErrorData, passage: this.#passage });
  }

  async run(firstUrl: string): Promise<ResultOf<typeof doSteps>> {
    for (const [at, step] of this.#steps.entries()) {
      const next = this.#steps[at + 1];
      const repeated = repeats(step, this.#clickedOnPage);
      const result = await this.#take(step, next, repeated).catch((error: TabreinError) => {
        const set = fieldsOf(error).filter(({ verified }) => /^(?:confirmed|unverified)$/.test(verified));
        if (set[0]) this.#soFar.done.push(`${plural(set.length, "field")} set`);
        throw failureAt(step, repeated, error);
      });
      if (result)
        checkMayGoOn(
          step,
          result,
          this.#steps.slice(at + 1).some(({ keyword }) => keyword !== "confirm"),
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

  /** Gives nothing for a `confirm` that had nothing to answer. */
  async #take(step: DoStep, next: DoStep | undefined, repeated: boolean): Promise<StepResult | undefined> {
    const before = this.#taken.at(-1);
    const clicked = this.#taken.findLast(({ result }) => result.used_target)?.result.used_target?.name ?? "";
    const answer =
      step.keyword === "confirm"
        ? answerTo(await this.#get({ what: "dialogs" }), this.#dialogsBefore, clicked)
        : undefined;
    if (step.keyword === "confirm" && !answer) return this.#skip(next);
    // A question that has been answered is gone, whatever the next one looks like.
    if (next?.keyword === "confirm" && !answer) this.#dialogsBefore = await this.#get({ what: "dialogs" });
    const button =
      step.keyword === "submit" ? submitButton(await this.#get({ what: "submit" }), clicked) : answer?.button;
    const filters = [{ state: "in a dialog" }];
    const own = button
      ? { target: { ref: button.ref } }
      : repeated
        ? { target: { ...step.params.target, filters } }
        : step.params;
    const first = await this.#act(step.command, own, next);
    const link = step.command === click && isWithoutEffect(first) ? await this.#titleLinkOf(first) : undefined;
    const result = link ? await this.#act(click, { target: { ref: link.ref } }, next) : first;
    if (hasChosen(before?.step, before?.result, result)) forgetTypedText(before?.result as StepResult, this.#soFar);
    const asked = answer && this.#questions.remarkOn(answer);
    this.#taken.push({ step, result, more: asked ? [asked] : [] });
    this.#soFar.done.push(asked ?? describeDone(step, result));
    this.#clickedOnPage = step.params.target && !this.#passage.wasInDialog ? (result.used_target?.name ?? "") : "";
    return result;
  }

  async #skip(next: DoStep | undefined): Promise<undefined> {
    const before = this.#taken.at(-1);
    if (!before?.result.dialogs) before?.more.push("no question seen");
    if (!next && this.#params.page_update === "delta")
      this.#delta = asDelta(await this.#send(snapshot, { screen: true, incremental: true }, false));
  }

  async #act(command: AnyCommand, own: Params, next: DoStep | undefined): Promise<StepResult> {
    const { page_update, dialog_text } = this.#params;
    this.#passage.confirms = next?.keyword === "confirm" && this.#params.dialog !== "accept";
    const dialog = this.#passage.confirms ? "accept" : this.#params.dialog;
    const params = { ...own, dialog, dialog_text, ...(!next && { page_update }) };
    const result = (await this.#send(command, params, true)) as StepResult;
    this.#delta = result.snapshot_delta;
    return result;
  }

  /**
   * A row may look clickable all over, while only the link with its first words opens it. That link is its title, and no
   * command, if each row has other words there.
   */
  async #titleLinkOf({ used_target: row }: StepResult): Promise<ElementSummary | undefined> {
    if (row?.role !== "row") return undefined;
    const firstLinks = (rows: string): Promise<ElementSummary[]> =>
      this.#get({ what: "element", all: true, target: { xpath: `${rows}/descendant::a[1]`, within: row.ref } });
    const [own] = await firstLinks(".");
    if (!own?.name || !row.name.startsWith(own.name)) return undefined;
    const names = (await firstLinks(`../*[position() <= ${MAX_ROWS}]`)).map(({ name }) => name);
    return names.length >= MIN_ROWS && new Set(names).size === names.length ? own : undefined;
  }

  async #get<Value>(params: Params): Promise<Value> {
    return (await this.#send(get, params, false)).value as Value;
  }

  async #send<C extends AnyCommand>(command: C, params: Params, isAction: boolean): Promise<ResultOf<C>> {
    const given = { ...params, tab_id: this.#params.tab_id };
    const outcome = await this.#runStep(command, given, this.#progress, isAction ? {} : undefined);
    addTabEvents(this.#soFar, ("error" in outcome ? outcome.error.data : outcome.result) as TabEvents);
    if ("error" in outcome) throw outcome.error;
    return outcome.result as ResultOf<C>;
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
