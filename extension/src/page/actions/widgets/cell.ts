/** A cell of a table or a grid that turns into a field while it is edited. */

import { TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import { compareValues } from "../../../common/same-value.ts";
import { isControl, roleOf } from "../../aria/roles.ts";
import { maskText } from "../../aria/secrets.ts";
import { boxOf, Pass } from "../../dom/pass.ts";
import { shownText } from "../../dom/text.ts";
import { closest, contains, elementAt, focusedElement } from "../../dom/tree.ts";
import { isVisibleToUser } from "../../dom/visibility.ts";
import { fieldsIn, isField } from "../field.ts";
import { checkEditable, checkUsable } from "../focus.ts";
import { click, passing, press, reaction, required, until } from "../moves.ts";
import { roleAndName } from "../not-yet.ts";
import { type Reading, readBack } from "../read-back.ts";
import { type Moves, routine } from "../routine.ts";
import { Popups } from "./popups.ts";

const isCell = (element: Element): boolean => /^(?:grid)?cell$/.test(roleOf(element));

/** The cell that an element is, or whose text it is. */
export function cellAt(target: Element): Element | undefined {
  const found = closest(target, (outer) => isCell(outer) || isControl(outer));
  return found && isCell(found) ? found : undefined;
}

/** The field or dropdown that has the focus, if it lies over the cell, or else the one in the cell. */
function editorOf(cell: Element, pass: Pass): Element | undefined {
  const focused = focusedElement();
  const isEditor = (element: Element): boolean =>
    isField(element, pass) || /^(?:combobox|listbox)$/.test(roleOf(element));
  const own = boxOf(cell, pass);
  const isOver = ({ left, right, top, bottom }: DOMRect): boolean =>
    left < own.right && right > own.left && top < own.bottom + own.height && bottom > own.top - own.height;
  if (focused && isEditor(focused) && (contains(cell, focused) || isOver(boxOf(focused, pass)))) return focused;
  return (
    fieldsIn(cell, pass)[0] ??
    [...cell.querySelectorAll("select,[role=combobox]")].find((inner) => isVisibleToUser(inner, pass))
  );
}

/** Opens the cell's editor as the ARIA grid pattern or a double click does, lets `edit` use it, and saves with Enter. */
export async function* editCell<Result>(
  cell: Element,
  value: string,
  edit: (editor: Element) => Moves<Result>,
): Moves<Result> {
  yield* passing((pass) => checkUsable(cell, pass) ?? checkEditable(cell, pass));
  const name = roleAndName(cell, new Pass());
  const former = shownText(cell, new Pass());
  const opened = (): Promise<Element | undefined> => until((pass) => editorOf(cell, pass));
  // An editor may open its list at once.
  const popups = new Popups(cell);
  let editor: Element | undefined;
  if (!cell.querySelector("a[href],button,input")) {
    yield click(cell, { count: 2 });
    editor = await opened();
  }
  if (!editor && cell.hasAttribute("tabindex")) {
    yield press(cell, ["F2"]);
    editor = await opened();
  }
  if (!editor)
    throw new TabreinError(
      "invalid_params",
      `${name} is not a field, and opened none when it was asked to`,
      "look for an Edit control in its row",
      { reason: "element_not_editable" },
    );
  popups.handOver(editor, new Pass());
  const { x, y, width, height } = cell.getBoundingClientRect();
  const result = yield* cancellingOnError(edit(editor));
  const isOpen = (pass: Pass): boolean => editor.isConnected && isVisibleToUser(editor, pass);
  const find = (): Element | undefined => closest(elementAt(x + width / 2, y + height / 2), isCell);
  const read = (now: Element, pass: Pass): Reading => {
    const actual = maskText(shownText(now, pass));
    if (!isOpen(pass) && compareValues(value, shownText(now, pass), "left") !== "different") return {};
    if (!isOpen(pass) && now !== cell && actual !== former)
      return { doubt: "the table was drawn anew, and the row may have moved" };
    const message = isOpen(pass)
      ? `the editor of ${name} stays open after Enter`
      : `${name} shows ${quote(actual, 200)} after the edit`;
    const hint = "the app may have refused or changed the value, or moved its row; take a snapshot";
    return { refusal: new TabreinError("value_rejected", message, hint, { actual }) };
  };
  readBack.expect(cell, { kind: "other", isOwnElement: true, read, find });
  routine.assume(result);
  await reaction();
  if (isOpen(new Pass())) yield press(editor, ["Enter"]);
  return result;
}

async function* cancellingOnError<Result>(moves: Moves<Result>): Moves<Result> {
  try {
    const result = yield* moves;
    yield* required();
    return result;
  } catch (error) {
    yield press(undefined, ["Escape"]);
    throw error;
  }
}
