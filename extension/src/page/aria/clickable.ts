import { type Pass, perPass, styleOf } from "../dom/pass.ts";
import { parentOf } from "../dom/tree.ts";
import { roleOf } from "./roles.ts";

const cursorOf = perPass((element: Element, pass): string => styleOf(element, pass).cursor);

/** No script can see another's listeners, so this goes by what a person goes by. */
export function isClickable(element: Element, pass: Pass): boolean {
  const tag = element.localName;
  if (tag === "body" || tag === "label") return false;
  // A list that listens for all of its items is not itself the thing to click.
  if (isList(element)) return false;
  if (invitesClicks(element, pass)) return true;
  const list = tag === "li" ? element.parentElement : null;
  return list !== null && isList(list) && invitesClicks(list, pass);
}

function isList(element: Element): boolean {
  return (
    (element.localName === "ul" || element.localName === "ol") && element.firstElementChild !== element.lastElementChild
  );
}

function invitesClicks(element: Element, pass: Pass): boolean {
  if (element.hasAttribute("onclick") || element.getAttribute("draggable") === "true") return true;
  if (
    element.getAttribute("tabindex") === "0" &&
    /^(?:generic|listitem|img)$/.test(roleOf(element)) &&
    element.localName !== "pre" &&
    element.childElementCount < 4
  )
    return true;
  const cursor = cursorOf(element, pass);
  if (cursor !== "pointer" && cursor !== "grab" && cursor !== "move") return false;
  const parent = parentOf(element);
  return parent === null || cursorOf(parent, pass) !== cursor;
}
