import { check, fill, select, uncheck } from "#protocol/commands/forms.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { ActionParams, ActionResult } from "#protocol/schemas.ts";
import type { Target } from "#protocol/target.ts";
import { framesWithFills, plainClick } from "../actions/click.ts";
import { attemptStep } from "../actions/locate.ts";
import { perform } from "../actions/perform.ts";
import { settle } from "../actions/settle.ts";
import { FrameGone } from "../cdp/frame.ts";
import { handle, type PageContext } from "../pipeline/handler.ts";

export const fillHandler = handle(fill, async (params, context) => {
  const { target, clear_before: clear, secret, value = clear ? "" : undefined } = params;
  if (value === undefined)
    throw new TabreinError(
      "invalid_params",
      "fill needs a value",
      "give --value or --value-env, or --clear to empty the field",
    );
  const args = { value, append: clear === false, secret };
  const filled = await perform(context, target, () => attemptStep(context, target, "fill", args));
  framesWithFills.add(filled.frame);
  return { ...(await settle(filled, params, context)), ...filled.value };
});

export const selectHandler = handle(select, async (params, context) => {
  const { target, values } = params;
  const chosen = await perform(context, target, () => attemptStep(context, target, "select", { values }));
  return { ...(await settle(chosen, params, context)), ...chosen.value };
});

async function toggle(
  wanted: boolean,
  params: ActionParams & { target: Target },
  context: PageContext,
): Promise<Omit<ActionResult, "tab_id"> & { checked: boolean; changed: boolean }> {
  const delivered = await plainClick(context, params.target, { unless: wanted });
  const { frame, outcome } = delivered;
  try {
    if (delivered.clicked) await frame.callUnchecked("readChecked", { wanted }, context.progress);
    // Timers may have run meanwhile.
    if (outcome.pending) delivered.outcome = await frame.callUnchecked("finish", { patient: false }, context.progress);
  } catch (error) {
    // A form that sends itself off at once cannot be read back. That the click arrived is known.
    if (!(error instanceof FrameGone)) throw error;
    context.lease.report("notes", "the page was replaced before the value could be read back");
  }
  return { ...(await settle(delivered, params, context)), checked: wanted, changed: delivered.clicked };
}

export const checkHandler = handle(check, (params, context) => toggle(true, params, context));

export const uncheckHandler = handle(uncheck, (params, context) => toggle(false, params, context));
