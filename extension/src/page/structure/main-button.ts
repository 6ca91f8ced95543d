/** The button that ends a form. It is for an agent that has not seen the form, so every sign has to point to the same one. */

import { holdsValue } from "../aria/clickable.ts";
import { roleOf } from "../aria/roles.ts";
import { isDisabled } from "../aria/states.ts";
import { isFilled, paintsRed } from "../dom/colour.ts";
import { boxOf, type Pass, queryAll } from "../dom/pass.ts";
import { shownText } from "../dom/text.ts";
import { closest, contains, enclosing, matches, parentOf } from "../dom/tree.ts";
import { isVisibleToUser } from "../dom/visibility.ts";
import { BUTTONS, buttonsWhere, isCancel, says } from "./buttons.ts";
import { dismissers } from "./dismissers.ts";
import { modalOf } from "./layers.ts";

const SUBMITS = "button:not([type=button],[type=reset]),input[type=submit]";
const LANDMARK = /^(?:main|banner|navigation|complementary|search|contentinfo)$/;

/** Buttons whose lower edges differ by less are on one line. */
const LINE_SLACK = 10;

const formOf = (button: Element): Element | null =>
  matches(button, "button,input") ? (button as HTMLInputElement).form : null;

/** Without a `form`, only a bar with Save or Cancel below the field shows that there is one. A page may save each field at once. */
function formAround(field: Element, pass: Pass): Element | undefined {
  const own = enclosing(field, "form");
  if (own) return own;
  const isEnd = (button: Element): boolean => isCancel(button) || says(button, /^save\b/i);
  const ends = buttonsWhere(isEnd, pass).filter((end) => boxOf(end, pass).bottom > boxOf(field, pass).top);
  const outer = closest(field, (each) => ends.some((end) => contains(each, end)) || LANDMARK.test(roleOf(each)));
  const bar = ends.map((end) => closest(end, (each) => parentOf(each) === outer)).find(Boolean);
  if (!bar || matches(bar, "section")) return undefined;
  const buttons = buttonsWhere((button) => contains(bar, button), pass);
  const rest = buttons.reduce((text, button) => text.replace(shownText(button, pass), ""), shownText(bar, pass));
  return rest.trim() === "" ? outer : undefined;
}

/** A dialog without a field is a question or an offer. */
function hasField(dialog: Element, pass: Pass): boolean {
  return queryAll("input,select,textarea,[role],[class]", pass).some(
    (part) =>
      contains(dialog, part) &&
      (holdsValue(part, pass) || /^(?:checkbox|radio|switch)$/.test(roleOf(part))) &&
      isVisibleToUser(part, pass),
  );
}

/** The choices that end the open dialog, or else the one form that has these fields. */
export function submitButtons(fields: Element[], pass: Pass): { main?: Element; buttons: Element[] } | undefined {
  const dialog = modalOf(document, pass)?.dialog;
  const forms = dialog ? [dialog] : fields.map((field) => formAround(field, pass));
  const scope = forms.at(-1);
  if (!scope) return undefined;
  const choicesOf = (form: Element): Element[] => {
    const all = buttonsWhere((button) => contains(form, button) || formOf(button) === form, pass);
    const closing = dismissers(form, all, pass);
    return all.filter((button) => !closing.includes(button));
  };
  const others = forms.filter((form) => form && form !== scope).flatMap((form) => choicesOf(form as Element));
  const all = choicesOf(scope);
  if (others[0] || (dialog && !hasField(dialog, pass))) return { buttons: [...new Set([...others, ...all])] };
  const cancel = queryAll(`${BUTTONS},a`, pass).findLast(
    (each) => contains(scope, each) && isCancel(each) && isVisibleToUser(each, pass),
  );
  const isOnItsLine = (button: Element): boolean =>
    !!cancel && Math.abs(boxOf(cancel, pass).bottom - boxOf(button, pass).bottom) < LINE_SLACK;
  const bar = all.filter(isOnItsLine);
  const buttons = bar[0] ? bar : all;
  return { main: bar.length === 1 ? bar[0] : agreedOn(buttons, pass), buttons };
}

function agreedOn(buttons: Element[], pass: Pass): Element | undefined {
  // A disabled one has lost its paint.
  if (buttons.some(isDisabled)) return undefined;
  const signs = [
    (button: Element): boolean => isFilled(button, pass) && !paintsRed(button, pass),
    (button: Element): boolean => says(button, /^save(?: changes)?$/i),
    (button: Element): boolean => matches(button, SUBMITS) && formOf(button) !== null,
  ].filter((sign) => buttons.some(sign));
  const [main, another] = buttons.filter((button) => signs.every((sign) => sign(button)));
  return signs[0] && !another ? main : undefined;
}
