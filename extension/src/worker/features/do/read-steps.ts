/** Reads the steps of `do` as the commands that they stand for. */

import type { AnyCommand } from "#protocol/command.ts";
import { fillForm, press } from "#protocol/commands/forms.ts";
import { click } from "#protocol/commands/pointer.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { Params } from "#protocol/messages.ts";
import { indexOutsideQuotes, type TypedTarget, targetFromString } from "#protocol/target-string.ts";
import { validate } from "#protocol/validate.ts";
import { parseChord } from "../../../common/keys.ts";

export interface DoStep {
  command: AnyCommand;
  params: Params & { target?: TypedTarget };
  /** The number of its first step, from 1. */
  number: number;
  /** A click on a button that the page has to name. */
  keyword?: "submit" | "confirm";
}

/** In lower case only, since `Role=Viewer` sets a field. */
const CLICKED_KIND = /^(?:text|ref|role|xpath)=/;
const FIELD_KIND = /^(?:label|placeholder|css|test_?id)=/;

const targetOf = (text: string): TypedTarget => targetFromString(text, true);

function stepOf(text: string, isFirst: boolean): Omit<DoStep, "number"> {
  // With no step before it, there is nothing to confirm but what a button of that name does.
  if (text === "submit" || (text === "confirm" && !isFirst))
    return { command: click, params: { target: { role: "button" } }, keyword: text };
  const [, key] = /^press (\S+)$/.exec(text) ?? [];
  if (key) return { command: press, params: { key } };
  const from = FIELD_KIND.exec(text)?.[0].length ?? 0;
  const at = CLICKED_KIND.test(text) ? -1 : indexOutsideQuotes(text.slice(from), "=");
  if (at < 0) return { command: click, params: { target: targetOf(text) } };
  const [label, value] = [text.slice(0, from + at), text.slice(from + at + 1)];
  const field = { target: targetOf(label.trim()), value: label.endsWith(" ") ? value.replace(/^ /, "") : value };
  return { command: fillForm, params: { fields: [field] } };
}

/** Fields that follow each other are one form, and are read back together. All steps are checked before any runs. */
export function readSteps(texts: string[]): DoStep[] {
  const steps: DoStep[] = [];
  for (const [index, text] of texts.entries()) {
    const [step, last] = [{ ...stepOf(text, index === 0), number: index + 1 }, steps.at(-1)];
    try {
      validate(step.command, { ...step.params, session_id: "any" });
      if (step.command === press) parseChord(String(step.params.key), [], false);
    } catch (error) {
      throw new TabreinError(
        "invalid_params",
        `step ${step.number}: ${(error as TabreinError).message}`,
        "a step is a target to click, LABEL=VALUE, `press KEY`, `submit` or `confirm`; nothing was done",
      );
    }
    if (step.command === fillForm && last?.command === fillForm)
      last.params.fields = [last.params.fields, step.params.fields].flat();
    else steps.push(step);
  }
  return steps;
}
