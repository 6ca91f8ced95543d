import { check, fill, press, select, type, uncheck } from "#protocol/commands/forms.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { ActionParams, ActionResult } from "#protocol/schemas.ts";
import type { Target } from "#protocol/target.ts";
import { plural } from "#protocol/text.ts";
import { parseChord } from "../../common/keys.ts";
import { isNotYet, type PageValue } from "../../common/page-api.ts";
import { type Frame, FrameGone } from "../browser/frame.ts";
import { IS_MAC } from "../browser/keyboard.ts";
import { plainClick } from "../engine/click.ts";
import { aimAtFocus, type Delivered, deliver } from "../engine/deliver.ts";
import { attemptStep } from "../engine/locate.ts";
import { report } from "../engine/outcome.ts";
import { handle, type PageContext } from "../pipeline/handler.ts";

/** A form that sends itself off as soon as it is filled in cannot be read back. That the input arrived is known. */
async function readBack<T>(
  reading: Promise<T>,
  unread: T,
  delivered: Delivered,
  { tab, progress }: PageContext,
): Promise<T> {
  try {
    const value = await reading;
    // Timers may have run meanwhile.
    if (delivered.outcome.pending)
      delivered.outcome = await delivered.frame.ask("finish", { patient: false }, progress);
    return value;
  } catch (error) {
    if (!(error instanceof FrameGone)) throw error;
    tab.report("notes", "the page was replaced before the value could be read back");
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
  let reading: Promise<PageValue<"readBack">> | undefined;
  const delivered = await deliver(context, target, async () => {
    reading = undefined;
    const found = await attemptStep(context, target, "beginFill", { value, append, secret });
    if (!isNotYet(found) && found.isSecret && value.length >= 4) context.session.secrets.add(value);
    if (isNotYet(found) || found.value === "done") return found;
    const send = async (): Promise<void> => {
      if (found.value === "keys") {
        await pressKey(append ? (IS_MAC ? "Meta+ArrowDown" : "Control+End") : "Mod+A");
        // Editors learn of a new selection from an event that comes later.
        await found.frame.ask("nextFrame", null, progress);
        if (!append && value !== "") await pressKey("Backspace");
      }
      await (value === "" ? pressKey("Backspace") : tab.keyboard.insert(value.replace(/\r\n?/g, "\n"), progress));
      if (found.value === "keys") await found.frame.ask("nextFrame", null, progress);
    };
    const askToo = (): void => {
      reading = found.frame.ask("readBack", null, progress);
      // Input that went missed is tried again, and this answer is then of no use.
      reading.catch(() => {});
    };
    return { ...found, send, askToo };
  });
  const held = await readBack(
    reading ?? delivered.frame.ask("readBack", null, progress),
    { value_length: value.length, reformatted: false },
    delivered,
    context,
  );
  return { ...(await report(delivered, params, context)), ...held };
});

function withKeys(
  context: PageContext,
  target: Target | undefined,
  text: string | undefined,
  send: (frame: Frame) => Promise<void>,
): Promise<Delivered> {
  return deliver(context, target, async () => {
    const typing = text !== undefined;
    const found = await (target ? attemptStep(context, target, "focus", { typing }) : aimAtFocus(context, typing));
    if ("isSecret" in found && found.isSecret && typing && text.length >= 4) context.session.secrets.add(text);
    return isNotYet(found) ? found : { ...found, send: () => send(found.frame) };
  });
}

export const typeHandler = handle(type, async (params, context) => {
  const { tab, progress } = context;
  const { documents } = tab.navigation;
  const delivered = await withKeys(context, params.target, params.text, async (frame) => {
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
  return report(delivered, params, context);
});

export const pressHandler = handle(press, async (params, context) => {
  const chord = parseChord(params.key, params.modifiers, IS_MAC);
  return report(
    await withKeys(context, params.target, undefined, () =>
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
  await readBack(delivered.frame.ask("readSelection", null, context.progress), null, delivered, context);
  return { ...(await report(delivered, params, context)), ...chosen };
});

async function toggle(
  wanted: boolean,
  params: ActionParams & { target: Target },
  context: PageContext,
): Promise<Omit<ActionResult, "tab_id"> & { checked: boolean; changed: boolean }> {
  const delivered = await plainClick(context, params.target, wanted);
  if (delivered.clicked)
    await readBack(delivered.frame.ask("readChecked", { wanted }, context.progress), null, delivered, context);
  return { ...(await report(delivered, params, context)), checked: wanted, changed: delivered.clicked };
}

export const checkHandler = handle(check, (params, context) => toggle(true, params, context));

export const uncheckHandler = handle(uncheck, (params, context) => toggle(false, params, context));
