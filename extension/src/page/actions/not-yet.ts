import { describeElement } from "#protocol/target.ts";
import { quote } from "#protocol/text.ts";
import { TIMES } from "#protocol/times.ts";
import type { NotYet } from "../../common/page-api.ts";
import { CONTROL_SELECTOR, isControl, isDialog, roleOf } from "../aria/roles.ts";
import { maskText } from "../aria/secrets.ts";
import { type Pass, styleOf } from "../dom/pass.ts";
import { shownText } from "../dom/text.ts";
import { closest, contains, matches, parentOf } from "../dom/tree.ts";
import { isVisibleToUser } from "../dom/visibility.ts";
import { dismissers } from "../structure/dismissers.ts";
import { labelOf } from "../structure/labels.ts";
import { isBehindModal } from "../structure/layers.ts";
import { refs } from "../targets/refs/ref-table.ts";

/** A short description of an element for an error message, such as `button "Save"`. */
export function roleAndName(element: Element, pass: Pass): string {
  const role = roleOf(element);
  const label = maskText(labelOf(element, pass) || (isDialog(element) ? shownText(element, pass) : ""));
  return [
    /^(?:generic|none)$/.test(role) ? `<${element.localName.replace(/[^\w-]/g, "")}>` : role,
    label && quote(label, 60),
  ]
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
    hint: `the page wants something else first, such as a required field; ${matches(element, ":disabled") ? "take a snapshot" : "if it only says so, `click --force` goes ahead"}`,
    patienceMs: TIMES.budget,
  };
}

/** Whether a read-only field looks as if a click on it, or on an icon beside it, opened a list or a calendar. */
export function isPicker(field: Element, pass: Pass): boolean {
  return (
    matches(field, "[role=combobox],[aria-haspopup],[aria-controls],[aria-expanded],[onclick]") ||
    styleOf(field, pass).cursor === "pointer" ||
    (field.nextElementSibling !== null &&
      field.nextElementSibling.textContent.trim() === "" &&
      field.nextElementSibling.querySelector("svg,img,i") !== null)
  );
}

export function readOnly(element: Element, pass: Pass): NotYet {
  const isFinal = isPicker(element, pass);
  return {
    notYet: "element_not_editable",
    message: `${roleAndName(element, pass)} is read-only`,
    hint: isFinal
      ? "it is set through a picker: use `select` for a list, or click it and choose"
      : "the page may fill it through a picker or an Edit button; click it, or take a snapshot",
    patienceMs: isFinal ? 0 : TIMES.patience,
  };
}

/** The first few of some elements, each with its ref. */
export function listed(elements: Element[], pass: Pass): string {
  return elements
    .slice(0, 6)
    .map((element) => describeElement({ ...refs.summarize(element, pass), context: "" }))
    .join(", ");
}

/** Names the element that covers the target, and the way to dismiss it. */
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
      patienceMs: TIMES.budget,
    };
  }
  const cover = coveringElement(hit, element, pass);
  const controls = [cover, ...cover.querySelectorAll(CONTROL_SELECTOR)].filter(
    (control) => isControl(control) && isVisibleToUser(control, pass),
  );
  const harmless = dismissers(cover, controls, pass);
  const isBusy = controls.length === 0 || cover.querySelector("progress,[role=progressbar],[aria-busy=true]") !== null;
  return {
    notYet: "element_obscured",
    message: `${roleAndName(element, pass)} is covered by ${roleAndName(cover, pass)}`,
    hint:
      harmless.length > 0
        ? `dismiss it first: ${listed(harmless, pass)}`
        : isBusy
          ? "wait for it to go, or press Escape; a screenshot shows it"
          : "press Escape to close it, or take a snapshot to see what it asks",
    // A toast has buttons too, and goes by itself.
    patienceMs:
      !isBusy &&
      (isDialog(cover) ||
        isBehindModal(element, pass) ||
        controls.some((control) => /option|menuitem/.test(roleOf(control))))
        ? TIMES.patience
        : TIMES.stalled,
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
