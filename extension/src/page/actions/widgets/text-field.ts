/** Fills an `input` or a `textarea`, and finds out whether the app took the value. */
import type { Filled } from "../../../common/routine.ts";
import { isUnderPointer } from "../../aria/control-box.ts";
import { isSecretField, maskText } from "../../aria/secrets.ts";
import { isTextField, type TextField } from "../../aria/states.ts";
import { changes } from "../../dom/changes.ts";
import { Pass, queryAll } from "../../dom/pass.ts";
import { focusedElement, matches } from "../../dom/tree.ts";
import { isRendered } from "../../dom/visibility.ts";
import { labelOf } from "../../structure/labels.ts";
import { refs } from "../../targets/refs/ref-table.ts";
import { checkRange, FIELDS, INVALID, isMarkedInvalid, rejected } from "../field.ts";
import { filled, keepsValue } from "../filled.ts";
import { moveCaretToEnd, takeFocus } from "../focus.ts";
import { answer, byScript, click, insert, press, reaction, until } from "../moves.ts";
import { type Moves, routine } from "../routine.ts";
import { compareValues } from "../same-value.ts";
import { REVERT_MS, timers } from "../timers.ts";
import { Popups } from "./popups.ts";

const SUGGESTS = "[role=combobox],[aria-autocomplete=list],[aria-autocomplete=both],[role=combobox] > input";

const MAX_SUGGESTIONS = 10;

/** How long suggestions are waited for: their request, and the page when it shows no sign of work. */
const REQUEST_MS = 2000;
const SILENT_MS = 400;
const CALENDAR_MS = 200;

const DATE = /^(?=.*\b\d{4}\b)(?:\w+[-./, ]+){2}\d/u;

type Reread = () => Promise<{ field: TextField; filled: Filled }>;

interface Request {
  value: string;
  append: boolean;
  /** The field is a cell's editor, and the cell is checked afterwards. */
  isInCell?: boolean;
  /** Enter follows, and hands the value to the app. */
  submits?: boolean;
}

export async function* fillTextField(field: TextField, { value, append, isInCell, submits }: Request): Moves<Filled> {
  const expected = (append ? field.value : "") + value;
  rejectInvalidValue(field, expected, new Pass());
  const reread = readBack(field, expected);
  // A field that the page has focused may be an inline editor, which ends when it loses the focus.
  const mayLeave = !isInCell && (field !== focusedElement() || filled.has(field));
  const suggests = matches(field, SUGGESTS) && value !== "";
  const popups = new Popups(field);
  const changesBefore = changes.count;
  const wasInvalid = isMarkedInvalid(field);
  filled.forget(field);
  if (suggests && field !== focusedElement() && isUnderPointer(field)) yield click(field);
  if (!isInCell) routine.assume({ value_length: expected.length, reformatted: false });
  if (value === "" && (append || field.value === "")) yield (pass) => takeFocusOnly(field, pass);
  else yield* enterText(field, value, append, suggests);

  const { field: now, filled: result } = yield* rereadOrRetype(field, reread, append ? "" : value);
  await filled.whenLeft();
  if (isInCell || (submits && !suggests)) return result;
  // A page that has suggestions of its own switches those of the browser off.
  if (suggests || (field.autocomplete === "off" && timers.shortest !== undefined)) yield* answer(REQUEST_MS);
  if (suggests) await until(SILENT_MS, (pass) => popups.suggestions(pass).length > 0);
  if (submits) return result;
  // A field that takes dates may open its calendar a moment later.
  if (DATE.test(value) && changes.count > changesBefore + 1) await until(CALENDAR_MS, () => popups.hasCalendar());
  const pass = new Pass();
  const isCalendar = popups.hasCalendar();
  const options = isCalendar || isSecretField(now, pass) || value === "" ? [] : popups.suggestions(pass);
  const isMasked = result.reformatted && now.value.includes("_") && !value.includes("_");
  if (options.length === 0 && (suggests || isCalendar || isMasked || isNumberWidget(now))) {
    if (mayLeave) result.reformatted = (yield* leaveAndCheck(now, popups, suggests, isCalendar)) || result.reformatted;
    else routine.note("the app may take the value only on Enter, or when the field loses the focus");
  }
  if (isMarkedInvalid(now) && (!wasInvalid || isCalendar)) routine.note(INVALID);
  if (now === focusedElement()) filled.watch(now, popups.shown(pass));
  if (options.length === 0) return result;
  const more = options.length > MAX_SUGGESTIONS ? ` (there are ${options.length})` : "";
  routine.note(
    `nothing is chosen yet: click a suggestion${more}. For an option that exists, \`select\` types and chooses`,
  );
  const suggestions = options.slice(0, MAX_SUGGESTIONS).map(({ element, label }) => ({
    ref: refs.summarize(element, pass).ref,
    name: maskText(label).slice(0, 100),
  }));
  return { ...result, suggestions };
}

/** The page's own number field, which parses its text. A PIN asks for the same keyboard, and is none. */
function isNumberWidget(field: TextField): boolean {
  return (
    matches(field, "[role=spinbutton],[inputmode=decimal]") ||
    (field.inputMode === "numeric" && field.maxLength < 0 && !isSecretField(field, new Pass()))
  );
}

/** A number field may take its digits only one by one. */
async function* rereadOrRetype(field: TextField, reread: Reread, text: string): Moves<Awaited<ReturnType<Reread>>> {
  try {
    return await reread();
  } catch (error) {
    if (field.value !== "" || !/^-?[\d.,]+$/.test(text) || !isNumberWidget(field)) throw error;
  }
  yield press(field, [...text]);
  return reread();
}

function takeFocusOnly(field: Element, pass: Pass): ReturnType<ReturnType<typeof byScript>> {
  return takeFocus(field, true, pass) ?? byScript(field, () => {})(pass);
}

/** With `byKey`, the last character is a real key, which is what some lists of suggestions wait for. */
export function* enterText(
  field: TextField,
  text: string,
  append: boolean,
  byKey: boolean,
): Generator<ReturnType<typeof press>> {
  const before = (): void => (append ? moveCaretToEnd(field) : field.select());
  const last = byKey ? (/[!-~]$/.exec(text)?.[0] ?? "") : "";
  const first = text.slice(0, text.length - last.length);
  if (text === "") yield press(field, ["Backspace"], before);
  if (first) yield insert(field, first, { before, keyUp: !last });
  if (last) yield press(field, [last], first ? undefined : before);
}

/** A number field drops letters as they are typed, and a single-line field turns line breaks into spaces. */
function rejectInvalidValue(field: TextField, expected: string, pass: Pass): void {
  if (!(field instanceof HTMLInputElement)) return;
  const isNumber = /^-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/i.test(expected.trim());
  if (field.type === "number" && !isNumber && expected.trim() !== "")
    throw rejected(field, "takes a number like 12.5", "nothing was changed", pass);
  if (isNumber) checkRange(field, Number(expected), pass);
  if (expected.trimEnd().includes("\n"))
    throw rejected(field, "takes one line", "nothing was changed; leave the line breaks out", pass);
}

/**
 * Call before the input. Its function fails unless the field, or the one that the page has put in its place, holds what
 * was asked or the same in another format, after the page's short timers have run.
 */
export function readBack(first: TextField, expected: string): Reread {
  const label = labelOf(first, new Pass());
  return async () => {
    await timers.drained(REVERT_MS, REVERT_MS * 3);
    const pass = new Pass();
    const replacements = (first.isConnected ? [] : queryAll(FIELDS, pass))
      .filter(isTextField)
      .filter((other) => labelOf(other, pass) === label && isRendered(other, pass));
    const field = replacements.find((other) => other === focusedElement() || replacements.length === 1) ?? first;
    const actual = withoutCompletion(field, expected);
    const outcome = compareValues(expected, actual, "field");
    if (outcome === "same" || (outcome === "reformatted" && field.type !== "password"))
      return { field, filled: { value_length: actual.length, reformatted: outcome === "reformatted" } };
    if (field.maxLength >= 0 && expected.length > field.maxLength)
      throw rejected(field, `takes at most ${field.maxLength} characters`, "shorten the value", pass);
    throw rejected(field, "did not keep the value", "the page changed or refused it; `type` sends it key by key", pass);
  };
}

/** A field may propose the rest of a word, and has that selected. */
function withoutCompletion({ value, selectionStart, selectionEnd }: TextField, typed: string): string {
  return typed !== "" && selectionStart === typed.length && selectionEnd === value.length
    ? value.slice(0, typed.length)
    : value;
}

/** Such fields hand their value to the app, or drop it, when they lose the focus. Tells whether it was reformatted. */
async function* leaveAndCheck(
  field: TextField,
  popups: Popups,
  suggests: boolean,
  isCalendar: boolean,
): Moves<boolean> {
  const typed = field.value;
  yield byScript(field, () => field.blur());
  await reaction();
  if (isCalendar) await until(SILENT_MS * 2, () => field.value !== typed || !popups.hasCalendar());
  // A calendar that is still open has not had its say, and does when it closes.
  if (isCalendar && field.value === typed && popups.hasCalendar()) {
    yield press(field, ["Escape"]);
    await until(SILENT_MS, () => !popups.hasCalendar());
    yield byScript(field, () => field.blur());
    await reaction();
  }
  const pass = new Pass();
  if (field.isConnected && !keepsValue(field, typed, pass)) {
    const hint = suggests
      ? "nothing matches that text; `select` chooses, and lists the options if it cannot"
      : "the app refused or changed it; a snapshot may show why";
    throw rejected(field, "did not keep the value when it lost the focus", hint, pass);
  }
  // The focus would open the calendar again.
  if (!isCalendar) yield byScript(field, () => field.focus());
  return field.value !== typed && field.value !== "";
}
