/** A cell of a table or a grid that turns into a field while it is edited. */
import { TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import { isControl, roleOf } from "../../aria/roles.ts";
import { maskText } from "../../aria/secrets.ts";
import { boxOf, Pass } from "../../dom/pass.ts";
import { shownText } from "../../dom/text.ts";
import { closest, contains, elementAt, focusedElement } from "../../dom/tree.ts";
import { isVisibleToUser } from "../../dom/visibility.ts";
import { fieldsIn, isField } from "../field.ts";
import { checkEditable, checkUsable } from "../focus.ts";
import { answer, click, passing, press, reaction, until } from "../moves.ts";
import { roleAndName } from "../not-yet.ts";
import { type Moves, routine } from "../routine.ts";
import { compareValues } from "../same-value.ts";
import { Popups } from "./popups.ts";

const OPENING_MS = 700;
const SAVING_MS = 5000;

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
  const opened = (): Promise<Element | undefined> => until(OPENING_MS, (pass) => editorOf(cell, pass));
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
  routine.assume(result);
  await reaction();
  if (isOpen(new Pass())) yield press(editor, ["Enter"]);
  yield* answer(SAVING_MS);
  const shown = (pass: Pass): string => {
    const now = cell.isConnected ? cell : closest(elementAt(x + width / 2, y + height / 2), isCell);
    return now ? shownText(now, pass) : "";
  };
  const isSaved = (pass: Pass): boolean => !isOpen(pass) && compareValues(value, shown(pass), "left") !== "different";
  if (await until(OPENING_MS, isSaved)) return result;
  const pass = new Pass();
  const actual = maskText(shown(pass));
  throw new TabreinError(
    "value_rejected",
    isOpen(pass)
      ? `the editor of ${name} stays open after Enter`
      : `${name} shows ${quote(actual, 200)} after the edit`,
    "the app may have refused or changed the value, or moved its row; take a snapshot",
    { actual },
  );
}

async function* cancellingOnError<Result>(moves: Moves<Result>): Moves<Result> {
  try {
    return yield* moves;
  } catch (error) {
    yield press(undefined, ["Escape"]);
    throw error;
  }
}
