/** The button that ends a form, and the dialogs that ask something. They are for an agent that has not seen them. */

import { roleOf } from "../aria/roles.ts";
import { isEditable, isTextField } from "../aria/states.ts";
import { isFilled, isTinted, paintsRed } from "../dom/colour.ts";
import { boxOf, type Pass, queryAll } from "../dom/pass.ts";
import { closest, contains, enclosing, matches } from "../dom/tree.ts";
import { isVisibleToUser } from "../dom/visibility.ts";
import { dismissers, isCancel } from "./dismissers.ts";
import { hasWords, labelOf } from "./labels.ts";
import { isBehindModal, isLayer, modalOf } from "./layers.ts";

const BUTTONS = "button,input:is([type=submit],[type=button]),[role=button]";
const SUBMITS = "button:not([type=button],[type=reset]),input[type=submit]";
const LANDMARK = /^(?:main|banner|navigation|complementary|search|contentinfo)$/;

const isSave = (button: Element): boolean => button.localName === "button" && /^\s*save\b/i.test(button.textContent);

/** Those with words, and not those that hold a value or a state. */
export function buttonsIn(scope: Element, pass: Pass): Element[] {
  return queryAll(BUTTONS, pass).filter(
    (button) =>
      contains(scope, button) &&
      !matches(button, "[aria-pressed],[aria-expanded],[aria-checked]") &&
      roleOf(button) === "button" &&
      isVisibleToUser(button, pass) &&
      hasWords(labelOf(button, pass)),
  );
}

export function withoutDismissers(scope: Element, buttons: Element[], pass: Pass): Element[] {
  const closing = dismissers(scope, buttons, pass);
  return buttons.filter((button) => !closing.includes(button) && !isCancel(button));
}

/** Without a `form`, only a Save or a Cancel below the field shows that there is one. A page of settings may save each at once. */
function formAround(field: Element, pass: Pass): Element | undefined {
  const ends = queryAll(`${BUTTONS},a`, pass).filter(
    (button) =>
      (isCancel(button) || isSave(button)) &&
      isVisibleToUser(button, pass) &&
      boxOf(button, pass).bottom > boxOf(field, pass).top,
  );
  const hasEnd = (outer: Element): boolean => ends.some((end) => contains(outer, end));
  const outer = closest(field, (each) => hasEnd(each) || LANDMARK.test(roleOf(each)));
  return enclosing(field, "form") ?? (outer && hasEnd(outer) ? outer : undefined);
}

/**
 * What ends the open dialog, or the field's form. It is `main` if the page paints it so, or has no other that submits.
 * One that is red may delete what was edited, and is that only if Cancel is the sole other choice.
 */
export function submitButtons(
  field: Element | undefined,
  pass: Pass,
): { main?: Element; buttons: Element[] } | undefined {
  const dialog = modalOf(document, pass)?.dialog;
  const form = field && !isBehindModal(field, pass) ? formAround(field, pass) : undefined;
  const own = form && buttonsIn(form, pass);
  const scope = own?.[0] && (!dialog || contains(dialog, form as Element)) ? form : dialog;
  if (!scope) return undefined;
  const all = buttonsIn(scope, pass);
  const buttons = withoutDismissers(scope, all, pass);
  const submits = (button: Element): boolean => matches(button, SUBMITS) && enclosing(button, "form") !== null;
  const isBeside =
    (isEnd: (other: Element) => boolean) =>
    (button: Element): boolean =>
      all.some((other) => isEnd(other) && Math.abs(boxOf(other, pass).top - boxOf(button, pass).top) < 10);
  const tests = [
    isBeside(isCancel),
    isBeside(isSave),
    (button: Element) => isFilled(button, pass),
    (button: Element) => isTinted(button, pass),
    submits,
  ];
  const best = tests.reduce((left, test) => (left.some(test) ? left.filter(test) : left), buttons);
  const isSoleChoice = buttons.length === 1 && buttons.every(isBeside(isCancel));
  const [main, another] = best.filter((button) => isSoleChoice || !paintsRed(button, pass));
  const isClear = main && !another && (submits(main) || isFilled(main, pass));
  return { main: isClear ? main : undefined, buttons };
}

/** The modal dialog, and what floats over the page with a Cancel in it. The topmost is last. */
export function openDialogs(pass: Pass): Element[] {
  const popups = queryAll(BUTTONS, pass)
    .filter((button) => isCancel(button) && isVisibleToUser(button, pass) && !isBehindModal(button, pass))
    .flatMap((button) => closest(button, (outer) => isLayer(outer, pass)) ?? []);
  return [...new Set([modalOf(document, pass)?.dialog ?? [], popups].flat())];
}

/** It wants more than a yes. */
export function hasEmptyField(dialog: Element, pass: Pass): boolean {
  return queryAll("input,textarea", pass).some(
    (field) =>
      contains(dialog, field) &&
      isTextField(field) &&
      isEditable(field) &&
      field.value === "" &&
      isVisibleToUser(field, pass),
  );
}
