import { press, type } from "#protocol/commands/forms.ts";
import type { Target } from "#protocol/target.ts";
import { plural } from "#protocol/text.ts";
import { type Chord, clipboardCommand, parseChord } from "../../common/keys.ts";
import type { LineBreak } from "../../common/page-api.ts";
import { focusedFrame } from "../actions/aim.ts";
import { framesWithTyping } from "../actions/click.ts";
import type { Delivered } from "../actions/deliver.ts";
import { takeStep } from "../actions/locate.ts";
import { refuseIfValueIsLost } from "../actions/read-back.ts";
import { sendKeys } from "../actions/send-keys.ts";
import { settle } from "../actions/settle.ts";
import { IS_MAC } from "../cdp/keyboard.ts";
import { clipboardOf, copyFrom, pasteInto } from "../features/clipboard.ts";
import { handle, type PageContext } from "../pipeline/handler.ts";

async function lineBreakIn(target: Target | undefined, context: PageContext): Promise<LineBreak> {
  if (target) return (await takeStep(context, target, "lineBreak", null)).value;
  return (await focusedFrame(context)).frame.read("lineBreakAtFocus", null, context.progress);
}

export const typeHandler = handle(type, async (params, context) => {
  const { lease, tab, progress } = context;
  const whole = params.text.replace(/\r\n?/g, "\n");
  const lineBreak = whole.includes("\n") ? await lineBreakIn(params.target, context) : undefined;
  if (lineBreak === "paste" && whole.trimEnd().includes("\n")) {
    lease.report("notes", "the lines were pasted, since a code editor indents what is typed");
    return settle(await pasteInto(context, params.target, { text: whole }), params, context, { setsValue: true });
  }
  const text = [...whole];
  // In a chat, Enter would send half of the message.
  const breaksUpTo = lineBreak === "shift" && !whole.includes("\t") ? [...whole.trimEnd()].length : 0;
  const sendKey = (index: number): Promise<void> =>
    text[index] === "\n" && index < breaksUpTo
      ? tab.keyboard.press(parseChord("Shift+Enter", [], IS_MAC), progress)
      : tab.keyboard.type(text[index] as string, index, progress);
  const enters = text.slice(breaksUpTo).filter((character) => character === "\n").length;
  const isReadBack = enters === 0 && !whole.includes("\t");
  const typed = await sendKeys(context, params.target, { count: text.length, text, isReadBack }, sendKey);
  framesWithTyping.add(typed.frame);
  if (enters > 0 && lineBreak !== "expected")
    lease.report("notes", `Enter was pressed for ${plural(enters, "line break")}, which may have sent the text`);
  return settle(typed, params, context, { setsValue: isReadBack });
});

export const pressHandler = handle(press, async (params, context) => {
  const { target, repeat, hold_ms: holdMs } = params;
  const chord = parseChord(params.key, params.modifiers, IS_MAC);
  const pressTimes = (count: number, on: Target | undefined): Promise<Delivered> =>
    sendKeys(context, on, { count }, () => context.tab.keyboard.press(chord, context.progress, holdMs));
  if (chord.key.key === "Enter") await refuseIfValueIsLost(context);
  if (!clipboardCommand(chord))
    return settle(await pressTimes(repeat, target), params, context, {
      mayScroll: /^(?:Page|Home|End)/i.test(params.key),
    });
  const delivered = await useClipboard(chord, await pressTimes(1, target), context);
  for (let times = 1; times < repeat; times++) await useClipboard(chord, await pressTimes(1, undefined), context);
  const setsValue = clipboardCommand(chord) === "paste" && clipboardOf(context) !== undefined;
  return settle(delivered, params, context, { setsValue });
});

/** What the browser would do after the key, with the session's clipboard in place of the system's. */
async function useClipboard(chord: Chord, pressed: Delivered, context: PageContext): Promise<Delivered> {
  const { lease } = context;
  if (pressed.outcome.isKeyCancelled || pressed.frame.gone) return pressed;
  const command = clipboardCommand(chord);
  const content = clipboardOf(context);
  if (command === "paste" && !content) {
    lease.report(
      "notes",
      "nothing was pasted: this session has a clipboard of its own, which is empty; `paste` takes a text",
    );
    return pressed;
  }
  if (command === "paste") {
    const { outcome } = await pasteInto(
      context,
      undefined,
      chord.modifiers.length > 1 ? { text: content?.text } : { ...content },
    );
    return { ...pressed, outcome };
  }
  const { text, outcome } = await copyFrom(context, undefined, command === "cut");
  lease.report(
    "notes",
    text === ""
      ? "nothing is selected, so nothing was copied"
      : `${plural(text.length, "character")} copied to the session's clipboard`,
  );
  return { ...pressed, outcome };
}
