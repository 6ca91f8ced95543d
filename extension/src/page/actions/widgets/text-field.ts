/** Fills an `input` or a `textarea`, and says how to read it back. */
import type { TabreinError } from "#protocol/errors.ts";
import { clip } from "#protocol/text.ts";
import { TIMES } from "#protocol/times.ts";
import { NOT_CHOSEN } from "../../../common/page-api.ts";
import type { Filled } from "../../../common/routine.ts";
import { compareValues, isRegrouped } from "../../../common/same-value.ts";
import { isUnderPointer, showsValue } from "../../aria/control-box.ts";
import { isSecretField, maskText } from "../../aria/secrets.ts";
import { isTextField, type TextField } from "../../aria/states.ts";
import { changes } from "../../dom/changes.ts";
import { Pass } from "../../dom/pass.ts";
import { closest, focusedElement, matches } from "../../dom/tree.ts";
import { work } from "../../dom/work.ts";
import { isDialogBox } from "../../structure/layers.ts";
import { refs } from "../../targets/refs/ref-table.ts";
import { checkRange, masked, quotedValue, rejected } from "../field.ts";
import { moveCaretToEnd, takeFocus } from "../focus.ts";
import { awaited, byScript, click, insert, press, reaction, settled, until } from "../moves.ts";
import { type Reading, readBack } from "../read-back.ts";
import { type Moves, routine } from "../routine.ts";
import { Popups } from "./popups.ts";

const SUGGESTS = "[role=combobox],[aria-autocomplete=list],[aria-autocomplete=both],[role=combobox] > input";

const MAX_SUGGESTIONS = 10;

/** A longer text is no input for a mask, and is not typed key by key. */
const MAX_KEYS = 200;

const DATE = /^(?=.*\b\d{4}\b)(?:\w+[-./, ]+){2}\d/u;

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
  // A field that the page has focused may be an inline editor, which ends when it loses the focus.
  const mayLeave = !isInCell && (field !== focusedElement() || readBack.isBeingFilled(field));
  const suggests = matches(field, SUGGESTS) && value !== "";
  const popups = new Popups(field);
  const changesBefore = changes.count;
  const state: TextState = { suggests, isLeft: false };
  expectText(field, expected, state);
  if (suggests && field !== focusedElement() && isUnderPointer(field)) yield click(field);
  if (!isInCell) routine.assume({ value_length: expected.length, reformatted: false });
  if (value === "" && (append || field.value === "")) yield (pass) => takeFocusOnly(field, pass);
  else if (suggests) yield* enterText(field, value, append, true);
  else yield* insertOrType(field, value, append);
  await work.reflexes();

  const now = readBack.holder();
  if (!now || !isTextField(now)) return { value_length: expected.length, reformatted: false };
  const result = filledIn(now, expected, new Pass());
  if (isInCell || (submits && !suggests)) return result;
  // A page that has suggestions of its own switches those of the browser off.
  if (suggests || (field.autocomplete === "off" && work.has(TIMES.brief))) yield* settled();
  if (suggests) await until((pass) => popups.suggestions(pass).length > 0, TIMES.lag);
  if (submits) return result;
  // A field that takes dates may open its calendar a moment later.
  if (DATE.test(value) && changes.count > changesBefore + 1) await until(() => popups.hasCalendar(), TIMES.reflex);
  const pass = new Pass();
  const isCalendar = popups.hasCalendar();
  const options = isCalendar || isSecretField(now, pass) || value === "" ? [] : popups.suggestions(pass);
  const isMasked = result.reformatted && now.value.includes("_") && !value.includes("_");
  if (options.length === 0 && (suggests || isCalendar || isMasked || isNumberWidget(now))) {
    if (mayLeave) yield* leave(now, popups, state, isCalendar);
    else state.doubt = "the app may take the value only on Enter, or when the field loses the focus";
  }
  readBack.update({ popups: popups.shown(pass) });
  if (options.length === 0 && popups.hasListOutOfReach(pass))
    state.doubt = "the page has put its suggestions outside the window, so a person could not choose one either";
  if (options.length === 0) return result;
  const more = options.length > MAX_SUGGESTIONS ? ` (there are ${options.length})` : "";
  state.doubt = `${NOT_CHOSEN}: click a suggestion${more}. For an option that exists, \`select\` types and chooses`;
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

/**
 * An input mask may build its value from key events, and then shows an inserted text without knowing of it. So the first
 * key goes down before the text comes. If the page takes that key for itself, it gets them all.
 */
async function* insertOrType(field: TextField, text: string, append: boolean): Moves {
  const firstKey =
    field instanceof HTMLInputElement && text.length <= MAX_KEYS ? /[a-z\d]/i.exec(text)?.[0] : undefined;
  if (!firstKey) return yield* enterText(field, text, append, false);
  const whole = (append ? field.value : "") + text;
  const listening = new AbortController();
  const options = { capture: true, signal: AbortSignal.any([listening.signal, routine.signal]) };
  let [keyEvents, edits]: [Event[], number] = [[], 0];
  const holdFirstEdit = (event: Event): void => {
    if (++edits > 1) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of ["keydown", "keypress"]) addEventListener(type, (event) => keyEvents.push(event), options);
  addEventListener("beforeinput", holdFirstEdit, options);
  const before = (): void => {
    [keyEvents, edits] = [[], 0];
    if (append) moveCaretToEnd(field);
    else field.select();
  };
  yield insert(field, text, { before, keyUp: true, firstKey });
  listening.abort();
  const takesKeys = keyEvents.some(({ defaultPrevented }) => defaultPrevented);
  // A number field may take its digits only one by one.
  if (!takesKeys && isNumberWidget(field)) await work.reflexes();
  const dropsNumber = field.value === "" && /^-?[\d.,]+$/.test(text) && isNumberWidget(field);
  if (edits === 1 && !takesKeys) return yield insert(field, text, { before, keyUp: true });
  if (!takesKeys && !dropsNumber) return;
  if (field.value !== "") yield press(field, ["Backspace"], () => field.select());
  for (const character of whole) {
    yield /[ -~]/.test(character) ? press(field, [character]) : insert(field, character);
    await work.reflexes();
  }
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

/** What the routine learns of the field while it fills it. */
interface TextState {
  suggests?: boolean;
  isLeft?: boolean;
  doubt?: string;
}

/** The field has to hold the text: as it is, in another format, or as a tag beside it. */
export function expectText(first: TextField, expected: string, state: TextState = {}): void {
  const read = (field: Element, pass: Pass): Reading => {
    if (!isTextField(field)) return { doubt: "the page has put another kind of control in its place" };
    const actual = withoutCompletion(field, expected);
    const isLeft = state.isLeft || field !== focusedElement();
    const outcome = compareValues(expected, actual, isLeft ? "left" : "field");
    if (outcome === "same" || (outcome === "reformatted" && field.type !== "password")) {
      const isDoubtful = outcome !== "same" && isRegrouped(expected, actual);
      const doubt = isDoubtful
        ? `the field has regrouped the digits to ${quotedValue(field, actual, pass)}`
        : state.doubt;
      return { doubt, filled: filledIn(field, expected, pass) };
    }
    if (actual === "" && showsValue(field, expected, pass)) return {};
    return { refusal: refusalOf(field, expected, state, pass), isReset: actual === "" };
  };
  readBack.expect(first, { kind: "text", text: expected.trim(), read });
}

function filledIn(field: TextField, expected: string, pass: Pass): Filled {
  const actual = withoutCompletion(field, expected);
  const reformatted = actual !== expected;
  return {
    value_length: actual.length,
    reformatted,
    ...(reformatted && { value: clip(masked(field, actual, pass), 200) }),
  };
}

function refusalOf(field: TextField, expected: string, { suggests, isLeft }: TextState, pass: Pass): TabreinError {
  if (field.maxLength >= 0 && expected.length > field.maxLength)
    return rejected(field, `takes at most ${field.maxLength} characters`, "shorten the value", pass);
  if (!isLeft)
    return rejected(
      field,
      "did not keep the value",
      "the page changed or refused it; `type` sends it key by key",
      pass,
    );
  const hint = suggests
    ? "nothing matches that text; `select` chooses, and lists the options if it cannot"
    : "the app refused or changed it; a snapshot may show why";
  return rejected(field, "did not keep the value when it lost the focus", hint, pass);
}

/** A field may propose the rest of a word, and has that selected. */
function withoutCompletion({ value, selectionStart, selectionEnd }: TextField, typed: string): string {
  return typed !== "" && selectionStart === typed.length && selectionEnd === value.length
    ? value.slice(0, typed.length)
    : value;
}

/** Such fields hand their value to the app, or drop it, when they lose the focus. */
async function* leave(field: TextField, popups: Popups, state: TextState, isCalendar: boolean): Moves {
  const typed = field.value;
  state.isLeft = true;
  yield byScript(field, () => field.blur());
  await reaction();
  const isDecided = (): boolean => field.value !== typed || !popups.hasCalendar();
  // A calendar that is still open has not had its say, and does when it closes.
  if (isCalendar && !(yield* awaited(isDecided))) {
    const pass = new Pass();
    if (closest(field, (outer) => isDialogBox(outer, pass))) {
      state.doubt = "its calendar is still open, and Escape might close the dialog too; click the day";
      return;
    }
    yield press(field, ["Escape"]);
    await until(() => !popups.hasCalendar());
    yield byScript(field, () => field.blur());
  }
  // The focus would open the calendar again.
  if (!isCalendar && field.isConnected && readBack.holder()) yield byScript(field, () => field.focus());
}
