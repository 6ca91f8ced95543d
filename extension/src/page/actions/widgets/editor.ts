/** Fills a rich-text editor or a code editor, and reads its whole text. */
import { TabreinError } from "#protocol/errors.ts";
import type { Filled } from "../../../common/routine.ts";
import { drawingOf } from "../../aria/drawn-text.ts";
import { isMonospace } from "../../aria/face.ts";
import { isEditingHost } from "../../aria/roles.ts";
import { nextFrame } from "../../dom/changes.ts";
import { Pass, styleOf } from "../../dom/pass.ts";
import { focusedElement } from "../../dom/tree.ts";
import { copySelection, pasteInto } from "../clipboard.ts";
import { fieldAt, heldBy, isKeyCatcher, rejected } from "../field.ts";
import { moveCaretToEnd } from "../focus.ts";
import { insert, press, reaction, until } from "../moves.ts";
import { roleAndName } from "../not-yet.ts";
import { type Moves, routine } from "../routine.ts";
import { compareValues } from "../same-value.ts";

const END_OF_TEXT = navigator.userAgent.includes("Macintosh") ? "Meta+ArrowDown" : "Control+End";

/** How long an editor may take to draw what it was given. */
const DRAWING_MS = 300;

/** A terminal's field takes one line, which goes to a program and cannot be selected again. */
export function isTerminal(field: Element, pass: Pass): boolean {
  return isKeyCatcher(field, pass) && field.getAttribute("aria-multiline") === "false";
}

function isCodeEditor(field: Element, pass: Pass): boolean {
  return isKeyCatcher(field, pass) || isMonospace(field, pass) || styleOf(field, pass).whiteSpace === "pre";
}

/** A plain `textarea` indents nothing, whatever its font. */
export function isInCodeEditor(element: Element | null, pass: Pass): boolean {
  const field = element && fieldAt(element, pass);
  if (!field || isTerminal(field, pass)) return false;
  return (isEditingHost(field) || isKeyCatcher(field, pass)) && isCodeEditor(field, pass);
}

/** Only the editor itself can select all of its text. In some, doing that twice selects the whole document. */
async function* selectAll(field: Element): Moves {
  yield press(field, ["Mod+A"], () => isEditingHost(field) && !getSelection()?.isCollapsed && moveCaretToEnd(field));
  // Editors learn of a new selection from an event that comes later.
  await nextFrame();
}

/** The text as the editor's own Copy gives it, with the lines that it has not drawn. */
export async function* wholeText(field: Element): Moves<string | undefined> {
  yield* selectAll(field);
  const copied = yield* copySelection("copy");
  yield press(field, ["ArrowRight"]);
  return copied.isFromPage ? copied.text.replace(/\r\n?/g, "\n") : undefined;
}

export async function* fillEditor(first: Element, value: string, append: boolean): Moves<Filled> {
  const pass = new Pass();
  if (isTerminal(first, pass))
    throw new TabreinError(
      "invalid_params",
      `${roleAndName(first, pass)} is a terminal, whose text cannot be replaced`,
      "use `type`, with a line break at the end to run the line",
      { reason: "element_not_editable" },
    );
  const isCode = isCodeEditor(first, pass);
  const before = heldBy(first, pass);
  const expected = (append && !isCode ? before : "") + value;
  if (append) {
    yield press(first, [END_OF_TEXT]);
    await nextFrame();
  } else if (before !== "" || isKeyCatcher(first, pass)) {
    yield* selectAll(first);
    if (!isCode || value === "") yield press(first, ["Backspace"]);
  }
  routine.assume({ value_length: expected.length, reformatted: false });
  // An editor may have made a new element for the emptied text.
  const current = (): Element => (first.isConnected ? first : (focusedElement() ?? first));
  // Typed text gets indented and its brackets get closed. Pasted text does not.
  if (value !== "" && isCode) yield* pasteInto(current(), { text: value });
  else if (value !== "") yield insert(current(), value);
  await reaction();
  return yield* isCode ? checkCode(current(), value, append) : checkRichText(current(), expected);
}

const withoutTrailingSpace = (text: string): string => text.replace(/ +$/gm, "").trimEnd();

/** Indentation counts. Of a long text, an editor draws only the end, where its caret is. */
async function* checkCode(field: Element, value: string, append: boolean): Moves<Filled> {
  const result = { value_length: value.length, reformatted: false };
  const wanted = withoutTrailingSpace(value);
  const drawn = (): string => withoutTrailingSpace(heldBy(field, new Pass()));
  const isDrawn = (): boolean => (append ? drawn().endsWith(wanted) : drawn() === wanted);
  const isEndDrawn = (): boolean => drawn() !== "" && wanted.endsWith(`\n${drawn()}`);
  await until(DRAWING_MS, () => isDrawn() || isEndDrawn());
  if (isDrawn() && (append || !drawingOf(field, new Pass())?.fillsFace)) return result;
  const squeezed = (text: string): string => text.replace(/\s/g, "");
  const lines = drawn().split("\n").map(squeezed).filter(Boolean);
  // A hidden field may hold the text, although its editor has not taken it.
  const showsOther = !append && lines.length > 0 && !lines.some((line) => squeezed(value).includes(line));
  const whole = showsOther ? undefined : yield* wholeText(field);
  if (whole === undefined ? isDrawn() : append ? whole.endsWith(value) : whole === value) return result;
  if (whole === undefined && isEndDrawn()) {
    routine.note(`the editor shows only its last ${drawn().split("\n").length} lines, so only those could be checked`);
    return result;
  }
  const hint = "the editor refused or changed it, so look before you save";
  throw rejected(field, "does not have the text as it was given", hint, new Pass(), whole);
}

async function* checkRichText(field: Element, expected: string): Moves<Filled> {
  const compare = (actual: string): ReturnType<typeof compareValues> => compareValues(expected, actual, "editor");
  await until(DRAWING_MS, (pass) => compare(heldBy(field, pass)) !== "different");
  const actual = heldBy(field, new Pass());
  if (compare(actual) !== "different")
    return { value_length: actual.length, reformatted: compare(actual) === "reformatted" };
  const hint = "the editor changed or refused it; `paste` adds text with its formatting, and `type` sends keys";
  throw rejected(field, "did not keep the value", hint, new Pass());
}
