import { boxOf, type Pass, perPass, styleOf } from "../dom/pass.ts";
import { getsPointerOnHover } from "../dom/style-rules.ts";
import { shownText } from "../dom/text.ts";
import { matches, parentOf } from "../dom/tree.ts";
import { isControl, roleOf } from "./roles.ts";

const cursorOf = perPass((element: Element, pass): string => styleOf(element, pass).cursor);

export const isUsable = (element: Element, pass: Pass): boolean => isControl(element) || isClickable(element, pass);

/** A script cannot see the page's event listeners, so this uses the cues that a person would, such as the cursor. */
export function isClickable(element: Element, pass: Pass): boolean {
  const tag = element.localName;
  if (tag === "body" || tag === "label") return false;
  // A list that handles clicks for all of its items is not itself clickable: its items are.
  if (looksClickable(element, pass)) return !isList(element, pass);
  const parent = element.parentElement;
  return parent !== null && parent !== document.body && looksClickable(parent, pass) && isList(parent, pass);
}

const isList = perPass((element: Element, pass): boolean => {
  if (element.getAttribute("draggable") === "true" || element.localName === "label" || isControl(element)) return false;
  if (element.localName === "ul" || element.localName === "ol") return element.childElementCount > 1;
  const children = element.children;
  const [first, second, third] = children;
  const kind = first?.classList[0];
  if (!first || !second || !third || !kind || first.localName !== "div") return false;
  const isStacked = boxOf(second, pass).top >= boxOf(first, pass).bottom - 1;
  return isStacked && [...children].every((child) => child.classList.contains(kind));
});

const kindOf = (element: Element): string => `${element.localName}.${element.classList[0]}`;

const tabStopsIn = perPass(
  (root: Node): Set<string> => new Set([...(root as ParentNode).querySelectorAll("[tabindex='0'][class]")].map(kindOf)),
);

/** In a list that is used with the arrow keys, one item takes the Tab key, and the others like it have -1. */
function isRovingStop(element: Element, pass: Pass): boolean {
  return (
    element.getAttribute("tabindex") === "-1" &&
    /^(?:generic|listitem)$/.test(roleOf(element)) &&
    element.childElementCount < 4 &&
    !element.querySelector("[tabindex]") &&
    tabStopsIn(element.getRootNode(), pass).has(kindOf(element))
  );
}

const isTabStop = perPass(
  (element: Element, pass): boolean =>
    (element.getAttribute("tabindex") === "0" &&
      /^(?:generic|listitem|img)$/.test(roleOf(element)) &&
      element.localName !== "pre" &&
      element.childElementCount < 4) ||
    matches(element, "[aria-haspopup]:not([aria-haspopup=false])") ||
    isRovingStop(element, pass),
);

const isWordless = perPass((element: Element, pass) => shownText(element, pass) === "");

const looksClickable = perPass((element: Element, pass): boolean => {
  if (element.hasAttribute("onclick") || element.getAttribute("draggable") === "true") return true;
  if ((element.hasAttribute("tabindex") && isTabStop(element, pass)) || getsPointerOnHover(element, pass)) return true;
  // An anchor without an address, which has a label and no words, is a button with an icon.
  if (element.localName === "a" && matches(element, "[title],[aria-label]") && isWordless(element, pass)) return true;
  const cursor = cursorOf(element, pass);
  if (cursor !== "pointer" && cursor !== "grab" && cursor !== "move") return false;
  const parent = parentOf(element);
  return parent === null || cursorOf(parent, pass) !== cursor;
});

/** A dropdown without a role. Its text is its value, and an arrow or a class name tells that it opens a list. */
export const isDrawnDropdown = perPass((element: Element, pass): boolean => {
  if (element.childElementCount > 3 || roleOf(element) !== "generic") return false;
  const isNamedSo = /(?:dropdown|select|picker)(?:[-_]*(?:trigger|toggle|button|btn|selected))?(?:\s|$)/i.test(
    element.getAttribute("class") ?? "",
  );
  const hasArrow = /^[▾▼⌄˅]$/.test(
    element.lastChild?.textContent?.trim().slice(-1) || (element.lastElementChild?.textContent.trim() ?? ""),
  );
  return (isNamedSo || hasArrow) && isClickable(element, pass) && /[\p{L}\p{N}]/u.test(element.textContent);
});

export function holdsValue(element: Element, pass: Pass): boolean {
  return /^(?:combobox|textbox|searchbox|spinbutton|slider)$/.test(roleOf(element)) || isDrawnDropdown(element, pass);
}
