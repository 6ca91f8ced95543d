import { describeElement } from "#protocol/target.ts";
import { quote } from "#protocol/text.ts";
import type { NotYet } from "../../common/page-api.ts";
import { CONTROL_SELECTOR, isDialog, roleOf } from "../aria/roles.ts";
import { maskText } from "../aria/secrets.ts";
import { type Pass, styleOf } from "../dom/pass.ts";
import { shownText } from "../dom/text.ts";
import { closest, contains, parentOf } from "../dom/tree.ts";
import { isVisibleToUser } from "../dom/visibility.ts";
import { refs } from "../refs/ref-table.ts";
import { labelOf } from "../rows/context.ts";

/** A short description of an element for an error message, such as `button "Save"`. */
export function roleAndName(element: Element, pass: Pass): string {
  const role = roleOf(element);
  const label = maskText(labelOf(element, pass) || (isDialog(element) ? shownText(element, pass) : ""));
  return [role === "generic" ? `<${element.localName.replace(/[^\w-]/g, "")}>` : role, label && quote(label, 60)]
    .filter(Boolean)
    .join(" ");
}

export function notVisible(element: Element, pass: Pass): NotYet {
  return {
    notYet: "element_not_visible",
    message: `${roleAndName(element, pass)} is in the page, but not shown`,
    hint: "open the menu, tab or section that holds it first",
  };
}

export function disabled(element: Element, pass: Pass): NotYet {
  return {
    notYet: "element_disabled",
    message: `${roleAndName(element, pass)} is disabled`,
    hint: "the page wants something else first, such as a required field; take a snapshot",
  };
}

/** Names the element that covers the target, and the buttons that may dismiss it. */
export function obscured(element: Element, hit: Element, pass: Pass): NotYet {
  if (contains(hit, element) && hit.hasAttribute("inert")) {
    return {
      notYet: "element_obscured",
      message: `${roleAndName(element, pass)} is in a part of the page that is inert`,
      hint: "close the dialog or panel that is open; take a snapshot",
    };
  }
  if (contains(hit, element)) {
    return {
      notYet: "element_obscured",
      message: `${roleAndName(element, pass)} takes no pointer events`,
      hint: "the page may still be busy, or another element is meant to be clicked; take a snapshot",
    };
  }
  const cover = coveringElement(hit, element, pass);
  const buttons = [cover, ...cover.querySelectorAll(CONTROL_SELECTOR)].filter(
    (control) => /^(?:button|link)$/.test(roleOf(control)) && isVisibleToUser(control, pass),
  );
  const listed = buttons
    .sort((a, b) => roleOf(a).localeCompare(roleOf(b)))
    .slice(0, 6)
    .map((button) => describeElement({ ...refs.summarize(button, pass), context: "" }));
  return {
    notYet: "element_obscured",
    message: `${roleAndName(element, pass)} is covered by ${roleAndName(cover, pass)}`,
    hint:
      listed.length > 0
        ? `dismiss it first: ${listed.join(", ")}`
        : "wait for it to go, or press Escape; a screenshot shows it",
  };
}

/** The whole banner or dialog, given that the hit test found only a part of it or its backdrop. */
function coveringElement(hit: Element, covered: Element, pass: Pass): Element {
  const isUnrelated = (outer: Element): boolean => !contains(outer, covered);
  const isFixedOrSticky = (outer: Element): boolean =>
    isUnrelated(outer) && /fixed|sticky/.test(styleOf(outer, pass).position);
  const layer =
    closest(hit, (outer) => isUnrelated(outer) && isDialog(outer)) ??
    closest(hit, isFixedOrSticky) ??
    closest(hit, (outer) => !isUnrelated(parentOf(outer) ?? covered)) ??
    hit;
  const dialogs = [...document.querySelectorAll("dialog[open],[role=dialog],[role=alertdialog]")].filter(
    (dialog) => isUnrelated(dialog) && isVisibleToUser(dialog, pass),
  );
  if (isDialog(layer)) return layer;
  const isBackdrop = shownText(layer, pass) === "";
  const beside = [layer.nextElementSibling, layer.previousElementSibling].find(
    (sibling) => sibling && isFixedOrSticky(sibling) && isVisibleToUser(sibling, pass),
  );
  return (
    dialogs.find((dialog) => contains(layer, dialog)) ?? (isBackdrop ? (dialogs.at(-1) ?? beside ?? layer) : layer)
  );
}
