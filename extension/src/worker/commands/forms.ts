import { check, fill, fillForm, select, uncheck } from "#protocol/commands/forms.ts";
import { hasCode, TabreinError } from "#protocol/errors.ts";
import type { ActionParams, ActionResult } from "#protocol/schemas.ts";
import type { Target } from "#protocol/target.ts";
import { parseChord } from "../../common/keys.ts";
import { framesWithTyping, plainClick } from "../actions/click.ts";
import type { Delivered } from "../actions/deliver.ts";
import { attemptStep } from "../actions/locate.ts";
import { perform } from "../actions/perform.ts";
import { sendKeys } from "../actions/send-keys.ts";
import { settle } from "../actions/settle.ts";
import { IS_MAC } from "../cdp/keyboard.ts";
import { FormFilling } from "../features/form-filling.ts";
import { handle, type PageContext } from "../pipeline/handler.ts";

export const fillHandler = handle(fill, async (params, context) => {
  const { target, clear_before: clear, secret, value = clear ? "" : undefined } = params;
  if (value === undefined)
    throw new TabreinError(
      "invalid_params",
      "fill needs a value",
      "give --value or --value-env, or --clear to empty the field",
    );
  const args = { value, append: clear === false, secret, submits: params.submit };
  const filled = await perform(context, target, () => attemptStep(context, target, "fill", args));
  framesWithTyping.add(filled.frame);
  const done = params.submit ? await submit(filled, target, context) : filled;
  // The suggestions are gone after Enter.
  const result = { ...filled.value, ...(params.submit && { suggestions: undefined }) };
  return { ...result, ...(await settle(done, params, context, { setsValue: true, submits: params.submit })) };
});

async function submit(filled: Delivered, target: Target, context: PageContext): Promise<Delivered> {
  const { tab, progress } = context;
  // A field that sends itself off when it is full needs no Enter, and the next page must not get one.
  if (filled.frame.gone || filled.outcome.leaving) return filled;
  const enter = (): Promise<void> => tab.keyboard.press(parseChord("Enter", [], IS_MAC), progress);
  const field = filled.element ? { ref: filled.element.ref } : target;
  const { outcome } = await sendKeys(context, field, { count: 1 }, enter).catch((error: unknown) => {
    if (!hasCode(error, "stale_ref")) throw error;
    throw new TabreinError(
      "stale_ref",
      "the field was filled, and replaced before Enter was pressed",
      "take a snapshot",
    );
  });
  return { ...filled, outcome: { ...outcome, changed: true } };
}

export const fillFormHandler = handle(fillForm, (params, { runStep, progress }) =>
  new FormFilling(params, runStep, progress).run(),
);

export const selectHandler = handle(select, async (params, context) => {
  const { target, values, by } = params;
  const chosen = await perform(context, target, () => attemptStep(context, target, "select", { values, by }));
  return { ...(await settle(chosen, params, context, { setsValue: true })), ...chosen.value };
});

async function toggle(
  wanted: boolean,
  params: ActionParams & { target: Target; force: boolean },
  context: PageContext,
): Promise<Omit<ActionResult, "tab_id"> & { checked: boolean; changed: boolean }> {
  const delivered = await plainClick(context, params.target, { unless: wanted, force: params.force });
  try {
    const result = await settle(delivered, params, context, { setsValue: true });
    return { ...result, checked: wanted, changed: delivered.clicked };
  } catch (error) {
    // A box that stood for a mix goes to one of the two states first, and the page decides which.
    if (!hasCode(error, "value_rejected") || error.data.reason !== "was_mixed" || !delivered.element) throw error;
    return toggle(wanted, { ...params, target: { ref: delivered.element.ref } }, context);
  }
}

export const checkHandler = handle(check, (params, context) => toggle(true, params, context));

export const uncheckHandler = handle(uncheck, (params, context) => toggle(false, params, context));
