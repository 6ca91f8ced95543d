import { check, fill, press, select, type, uncheck } from "#protocol/commands/forms.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { ActionParams, ActionResult } from "#protocol/schemas.ts";
import type { Target } from "#protocol/target.ts";
import { plural } from "#protocol/text.ts";
import { parseChord } from "../../common/keys.ts";
import { isNotYet, type PageValue } from "../../common/page-api.ts";
import { aimAtFocus } from "../actions/aim.ts";
import { plainClick } from "../actions/click.ts";
import { type Delivered, deliver } from "../actions/deliver.ts";
import { attemptStep } from "../actions/locate.ts";
import { settle } from "../actions/settle.ts";
import { type Frame, FrameGone } from "../cdp/frame.ts";
import { IS_MAC } from "../cdp/keyboard.ts";
import { handle, type PageContext } from "../pipeline/handler.ts";

/** A form that sends itself off as soon as it is filled in cannot be read back. That the input arrived is known. */
async function readBack<T>(
  reading: Promise<T>,
  unread: T,
  delivered: Delivered,
  { lease, progress }: PageContext,
): Promise<T> {
  try {
    const value = await reading;
    // Timers may have run meanwhile.
    if (delivered.outcome.pending)
      delivered.outcome = await delivered.frame.callUnchecked("finish", { patient: false }, progress);
    return value;
  } catch (error) {
    if (!(error instanceof FrameGone)) throw error;
    lease.report("notes", "the page was replaced before the value could be read back");
    return unread;
  }
}

export const fillHandler = handle(fill, async (params, context) => {
  const { target, clear_before: clear, secret, value = clear ? "" : undefined } = params;
  const { tab, progress } = context;
  if (value === undefined)
    throw new TabreinError(
      "invalid_params",
      "fill needs a value",
      "give --value or --value-env, or --clear to empty the field",
    );
  const append = clear === false;
  const pressKey = (keys: string): Promise<void> => tab.keyboard.press(parseChord(keys, [], IS_MAC), progress);
  const nextFrame = (frame: Frame): Promise<null> => {
    tab.painter.wake();
    return frame.read("nextFrame", null, progress);
  };
  let reading: Promise<PageValue<"readBack">> | undefined;
  const delivered = await deliver(context, target, async () => {
    reading = undefined;
    const found = await attemptStep(context, target, "beginFill", { value, append, secret });
    if (isNotYet(found) || found.value === "done") return found;
    const send = async (): Promise<void> => {
      if (found.value === "keys") {
        await pressKey(append ? (IS_MAC ? "Meta+ArrowDown" : "Control+End") : "Mod+A");
        // Editors learn of a new selection from an event that comes later.
        await nextFrame(found.frame);
        if (!append && value !== "") await pressKey("Backspace");
      }
      await (value === "" ? pressKey("Backspace") : tab.keyboard.insert(value.replace(/\r\n?/g, "\n"), progress));
      if (found.value === "keys") await nextFrame(found.frame);
    };
    const askAlso = (): void => {
      reading = found.frame.callUnchecked("readBack", null, progress);
      // Input that missed is tried again, and this answer is then of no use.
      reading.catch(() => {});
    };
    return { ...found, send, askAlso };
  });
  const held = await readBack(
    reading ?? delivered.frame.callUnchecked("readBack", null, progress),
    { value_length: value.length, reformatted: false },
    delivered,
    context,
  );
  return { ...(await settle(delivered, params, context)), ...held };
});

function withKeys(
  context: PageContext,
  target: Target | undefined,
  typing: boolean,
  send: (frame: Frame) => Promise<void>,
): Promise<Delivered> {
  return deliver(context, target, async () => {
    const found = await (target ? attemptStep(context, target, "focus", { typing }) : aimAtFocus(context, typing));
    return isNotYet(found) ? found : { ...found, send: () => send(found.frame) };
  });
}

export const typeHandler = handle(type, async (params, context) => {
  const { tab, progress } = context;
  const { documents } = tab.navigation;
  const delivered = await withKeys(context, params.target, true, async (frame) => {
    // The rest of the text must not go to whatever the next page has focused.
    const left = await tab.keyboard.type(
      params.text,
      progress,
      () => frame.delivery.verdict !== "missed" && !frame.gone && tab.navigation.documents === documents,
    );
    if (left === 0 || frame.delivery.verdict !== "hit") return;
    throw new TabreinError(
      "stale_ref",
      `the page was replaced while the text was being typed, and its last ${plural(left, "character")} were held back`,
      "take a snapshot",
    );
  });
  return settle(delivered, params, context);
});

export const pressHandler = handle(press, async (params, context) => {
  const chord = parseChord(params.key, params.modifiers, IS_MAC);
  return settle(
    await withKeys(context, params.target, false, () =>
      context.tab.keyboard.press(chord, context.progress, params.hold_ms),
    ),
    params,
    context,
  );
});

export const selectHandler = handle(select, async (params, context) => {
  const { target, values } = params;
  let chosen = { selected_values: values, selected_labels: values };
  const delivered = await deliver(context, target, async () => {
    const found = await attemptStep(context, target, "select", { values });
    if (!isNotYet(found)) chosen = found.value;
    return found;
  });
  await readBack(delivered.frame.callUnchecked("readSelection", null, context.progress), null, delivered, context);
  return { ...(await settle(delivered, params, context)), ...chosen };
});

async function toggle(
  wanted: boolean,
  params: ActionParams & { target: Target },
  context: PageContext,
): Promise<Omit<ActionResult, "tab_id"> & { checked: boolean; changed: boolean }> {
  const delivered = await plainClick(context, params.target, { unless: wanted });
  if (delivered.clicked)
    await readBack(
      delivered.frame.callUnchecked("readChecked", { wanted }, context.progress),
      null,
      delivered,
      context,
    );
  return { ...(await settle(delivered, params, context)), checked: wanted, changed: delivered.clicked };
}

export const checkHandler = handle(check, (params, context) => toggle(true, params, context));

export const uncheckHandler = handle(uncheck, (params, context) => toggle(false, params, context));
