/** Finds out what kind of dropdown a target is, and begins the routine that chooses in it. */

import { TabreinError } from "#protocol/errors.ts";
import type { NotYet } from "../../common/page-api.ts";
import type { Choice, Selected, Turn } from "../../common/routine.ts";
import { isAvailableToUser } from "../aria/available.ts";
import { isClickable, isDrawnDropdown } from "../aria/clickable.ts";
import { wrappersOf } from "../aria/control-box.ts";
import { isControl, roleOf } from "../aria/roles.ts";
import { checkedState, isTextField } from "../aria/states.ts";
import type { Pass } from "../dom/pass.ts";
import { closest, contains, enclosing, matches, parentOf, shadowOf } from "../dom/tree.ts";
import { isVisibleToUser } from "../dom/visibility.ts";
import { listed, roleAndName } from "./not-yet.ts";
import { type Moves, routine } from "./routine.ts";
import { cellAt, editCell } from "./widgets/cell.ts";
import { chooseInDropdown } from "./widgets/dropdown.ts";
import { isHiddenSelect } from "./widgets/hidden-select.ts";
import { chooseInDatalist, chooseNatively } from "./widgets/native-select.ts";

const DROPDOWNS =
  "select,input[list],[role=combobox],[role=listbox],[aria-haspopup]:not([aria-haspopup=false]),input[aria-autocomplete]";

export function select(target: Element, choice: Choice, pass: Pass): Promise<Turn<Selected> | NotYet> {
  const control = dropdownAt(target, pass);
  const cell = control ? undefined : cellAt(target);
  const moves = control
    ? choose(control, choice, false)
    : cell && editCell(cell, choice.values.join(", "), (editor) => choose(editor, choice, true));
  if (moves)
    return routine.begin(control ?? cell, moves, { step: "select", replacesLast: true, params: { ...choice } });
  const several = dropdownsIn(target, pass);
  throw new TabreinError(
    "invalid_params",
    `${roleAndName(target, pass)} is not a dropdown or a list`,
    several.length > 1
      ? `name one of those in it: ${listed(several, pass)}`
      : checkedState(target) === undefined
        ? "click it, then click the option"
        : "use `check`",
  );
}

function choose(control: Element, choice: Choice, isInCell: boolean): Moves<Selected> {
  if (control instanceof HTMLSelectElement) return chooseNatively(control, choice);
  if (control instanceof HTMLInputElement && control.list) return chooseInDatalist(control, choice);
  return chooseInDropdown(control, choice, isInCell);
}

/** The innermost ones, and of those the comboboxes, since a list or a button beside one is a part of it. */
function dropdownsIn(element: Element, pass: Pass): Element[] {
  const all = [...(shadowOf(element) ?? element).querySelectorAll(DROPDOWNS)].filter(
    (inner) => isUsable(inner, pass) && inner.getAttribute("aria-hidden") !== "true",
  );
  const boxes = all.filter((inner) => roleOf(inner) === "combobox");
  return (boxes.length > 0 ? boxes : all).filter(
    (outer, _, found) => !found.some((inner) => inner !== outer && contains(outer, inner)),
  );
}

/** The field of a dropdown that cannot be searched may be no more than a dot that takes the keys. */
function isUsable(control: Element, pass: Pass): boolean {
  return (
    isAvailableToUser(control, pass) ||
    (matches(control, "input[role=combobox]") &&
      wrappersOf(control, pass)
        .slice(0, 1)
        .some((box) => isVisibleToUser(box, pass)))
  );
}

/** The control that an element is, labels, is part of, or wraps. */
export function dropdownAt(target: Element, pass: Pass): Element | undefined {
  const element = enclosing(target, "select") ?? enclosing(target, "label")?.control ?? target;
  if (element instanceof HTMLSelectElement) {
    const around = isHiddenSelect(element, pass) ? parentOf(element) : null;
    const outer = closest(around, (each) => each.role === "combobox");
    const [drawn, another] = outer ? [outer] : dropdownsIn(element.nextElementSibling ?? around ?? element, pass);
    return around && drawn && !another && !(drawn instanceof HTMLSelectElement) ? drawn : element;
  }
  const outer = closest(element, (each) => matches(each, DROPDOWNS));
  if (outer) return outer;
  const [only, another] = dropdownsIn(element, pass);
  if (only) return another ? undefined : only;
  // The text of a placeholder or a chosen value lies beside the control, in its box.
  const beside = closest(element, (each) => each.querySelector("input[role=combobox]") !== null);
  const [field] = beside ? dropdownsIn(beside, pass) : [];
  if (
    field &&
    !isControl(element) &&
    wrappersOf(field, pass)
      .slice(0, 3)
      .includes(beside as Element)
  )
    return field;
  const drawn = closest(element, (each) => isControl(each) || isDrawnDropdown(each, pass));
  if (drawn && isDrawnDropdown(drawn, pass)) return drawn;
  // Any other button might do something else than open a list.
  const mayOpenList =
    isTextField(element) ||
    element.hasAttribute("aria-expanded") ||
    matches(element, "summary") ||
    (!isControl(element) && isClickable(element, pass) && !cellAt(element));
  return mayOpenList ? element : undefined;
}
