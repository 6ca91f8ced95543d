/** The controls of a dialog or a banner that a hint may name. An agent follows a hint, so in doubt there are none. */
import { roleOf } from "../aria/roles.ts";
import { boxOf, type Pass } from "../dom/pass.ts";
import { shownText } from "../dom/text.ts";
import { enclosing, matches } from "../dom/tree.ts";
import { labelOf } from "./labels.ts";

const DECLARES_CLOSING = "[command$=close],[command=hide-popover],[popovertargetaction=hide]";

/** The whole name counts: "Close" does no harm, and "Close account" does. */
const CLOSING_NAME = /^(?:close|close (?:dialog|modal|window)|dismiss|cancel|not now|no,? thanks|got it|[×✕✖x])$/i;

/** What a banner about cookies offers. */
const CONSENT_NAME = /^(?:accept|allow|reject|decline)(?: all)?(?: cookies)?$/i;

export function dismissers(cover: Element, controls: Element[], pass: Pass): Element[] {
  const isAboutCookies = /cookie/i.test(`${labelOf(cover, pass)} ${shownText(cover, pass)}`);
  return controls.filter((control) => {
    if (!/^(?:button|link)$/.test(roleOf(control))) return false;
    const name = labelOf(control, pass);
    if (matches(control, DECLARES_CLOSING) || (isAboutCookies && CONSENT_NAME.test(name))) return true;
    // A cross further down removes a row or a tag.
    const isCross = /^[×✕✖x]$/i.test(name) || /^[×✕✖]$/.test(shownText(control, pass));
    return isCross ? isInTopCorner(control, cover, pass) && !enclosing(control, "li,tr") : CLOSING_NAME.test(name);
  });
}

function isInTopCorner(control: Element, cover: Element, pass: Pass): boolean {
  const [own, outer] = [boxOf(control, pass), boxOf(cover, pass)];
  return own.top - outer.top < 40 && Math.min(own.left - outer.left, outer.right - own.right) < 40;
}
