/** Fills a rich-text editor or a code editor, and reads its whole text. */

import { TabreinError } from "#protocol/errors.ts";
import { TIMES } from "#protocol/times.ts";
import type { LineBreak } from "../../../common/page-api.ts";
import type { Filled } from "../../../common/routine.ts";
import { compareValues } from "../../../common/same-value.ts";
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
import { type Reading, readBack } from "../read-back.ts";
import { type Moves, routine } from "../routine.ts";

const END_OF_TEXT = navigator.userAgent.includes("Macintosh") ? "Meta+ArrowDown" : "Control+End";

/** A terminal's field takes one line, which goes to a program and cannot be selected again. */
export function isTerminal(field: Element, pass: Pass): boolean {
  return isKeyCatcher(field, pass) && field.getAttribute("aria-multiline") === "false";
}

function isCodeEditor(field: Element, pass: Pass): boolean {
  return isKeyCatcher(field, pass) || isMonospace(field, pass) || styleOf(field, pass).whiteSpace === "pre";
}

export function lineBreakIn(element: Element | null, pass: Pass): LineBreak {
  const field = element && fieldAt(element, pass);
  if (!field) return "enter";
  if (isTerminal(field, pass)) return "expected";
  // A plain `textarea` indents nothing, whatever its font.
  if ((isEditingHost(field) || isKeyCatcher(field, pass)) && isCodeEditor(field, pass)) return "paste";
  return isEditingHost(field) || field instanceof HTMLTextAreaElement ? "shift" : "enter";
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
  const code: { seen?: { drawn: string; reading: Reading } } = {};
  readBack.expect(first, {
    kind: "other",
    isOwnElement: true,
    read: (field, now) => (isCode ? readCode(field, code.seen, value, now) : readRichText(field, expected, now)),
    find: () => (isEditingHost(focusedElement() ?? first) ? (focusedElement() ?? undefined) : undefined),
  });
  if (append) {
    yield press(first, [END_OF_TEXT]);
    await nextFrame();
  } else if (before !== "" || isKeyCatcher(first, pass)) {
    yield* selectAll(first);
    if (!isCode || value === "") yield press(first, ["Backspace"]);
  }
  const result = { value_length: expected.length, reformatted: false };
  routine.assume(result);
  // An editor may have made a new element for the emptied text.
  const current = (): Element => (first.isConnected ? first : (focusedElement() ?? first));
  // Typed text gets indented and its brackets get closed. Pasted text does not.
  if (value !== "" && isCode) yield* pasteInto(current(), { text: value });
  else if (value !== "") yield insert(current(), value);
  if (!isCode) return result;
  await reaction();
  const reading = yield* checkCode(current(), value, append);
  code.seen = { drawn: heldBy(current(), new Pass()), reading };
  return result;
}

const withoutTrailingSpace = (text: string): string => text.replace(/ +$/gm, "").trimEnd();

/** Indentation counts. Of a long text, an editor draws only the end, where its caret is. */
async function* checkCode(field: Element, value: string, append: boolean): Moves<Reading> {
  const wanted = withoutTrailingSpace(value);
  const drawn = (): string => withoutTrailingSpace(heldBy(field, new Pass()));
  const isDrawn = (): boolean => (append ? drawn().endsWith(wanted) : drawn() === wanted);
  const isEndDrawn = (): boolean => drawn() !== "" && wanted.endsWith(`\n${drawn()}`);
  await until(() => isDrawn() || isEndDrawn(), TIMES.lag);
  if (isDrawn() && (append || !drawingOf(field, new Pass())?.fillsFace)) return {};
  const squeezed = (text: string): string => text.replace(/\s/g, "");
  const lines = drawn().split("\n").map(squeezed).filter(Boolean);
  // A hidden field may hold the text, although its editor has not taken it.
  const showsOther = !append && lines.length > 0 && !lines.some((line) => squeezed(value).includes(line));
  const whole = showsOther ? undefined : yield* wholeText(field);
  if (whole === undefined ? isDrawn() : append ? whole.endsWith(value) : whole === value) return {};
  if (whole === undefined && isEndDrawn())
    return {
      doubt: `the editor shows only its last ${drawn().split("\n").length} lines, so only those could be checked`,
    };
  const hint = "the editor refused or changed it, so look before you save";
  return { refusal: rejected(field, "does not have the text as it was given", hint, new Pass(), whole) };
}

/** Reading all of a code editor takes keys, so that is done once. From then on, it has to show lines of that text. */
function readCode(
  field: Element,
  seen: { drawn: string; reading: Reading } | undefined,
  value: string,
  pass: Pass,
): Reading {
  const drawn = heldBy(field, pass);
  if (!seen || drawn === seen.drawn) return seen?.reading ?? {};
  if (withoutTrailingSpace(drawn) === withoutTrailingSpace(value)) return {};
  const lines = drawn
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  if (lines.some((line) => value.includes(line) || seen.drawn.includes(line))) return seen.reading;
  return { refusal: rejected(field, "did not keep the text", "the page changed it, so look before you save", pass) };
}

function readRichText(field: Element, expected: string, pass: Pass): Reading {
  const actual = heldBy(field, pass);
  const outcome = compareValues(expected, actual, "editor");
  if (outcome !== "different")
    return { filled: { value_length: actual.length, reformatted: outcome === "reformatted" } };
  const hint = "the editor changed or refused it; `paste` adds text with its formatting, and `type` sends keys";
  return { refusal: rejected(field, "did not keep the value", hint, pass), isReset: actual.trim() === "" };
}
