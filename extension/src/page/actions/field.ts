/** Which field a target means, and how its errors are worded. */
import { TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import { MASK } from "../../common/page-api.ts";
import { isAvailableToUser } from "../aria/available.ts";
import { drawingOf } from "../aria/drawn-text.ts";
import { editorsIn, faceOf } from "../aria/face.ts";
import { isEditingHost, roleOf } from "../aria/roles.ts";
import { isSecretField, maskText } from "../aria/secrets.ts";
import { isTextField, rawValue } from "../aria/states.ts";
import type { Pass } from "../dom/pass.ts";
import { closest, enclosing, shadowOf } from "../dom/tree.ts";
import { roleAndName } from "./not-yet.ts";

export const FIELDS = "input,textarea,[contenteditable],[role=textbox],[role=slider],[role=spinbutton]";

/** Whether it is the hidden field of an editor or a terminal, which draws its text elsewhere. */
export function isKeyCatcher(element: Element, pass: Pass): boolean {
  return roleOf(element) === "textbox" && faceOf(element, pass) !== undefined;
}

export function isField(element: Element, pass: Pass): boolean {
  return (
    isTextField(element) ||
    isEditingHost(element) ||
    /^(?:slider|spinbutton)$/.test(roleOf(element)) ||
    isKeyCatcher(element, pass)
  );
}

/** The fields in an element that a person could use. */
export function fieldsIn(element: Element, pass: Pass): Element[] {
  return [...(shadowOf(element) ?? element).querySelectorAll(FIELDS)].filter(
    (inner) => isField(inner, pass) && isAvailableToUser(inner, pass),
  );
}

/** The field that an element is, labels, is part of, or is a wrapper of. */
export function fieldAt(element: Element, pass: Pass): Element | undefined {
  if (isField(element, pass)) return element;
  const labelled = enclosing(element, "label")?.control;
  if (labelled && isField(labelled, pass)) return labelled;
  const editors = editorsIn(element.getRootNode(), pass);
  const outer = closest(element, (each) => isField(each, pass) || editors.has(each));
  if (outer) return editors.get(outer) ?? outer;
  if (/^(?:button|link)$/.test(roleOf(element))) return undefined;
  const [only, another] = fieldsIn(element, pass);
  return another ? undefined : only;
}

/** The hidden field of a code editor holds only a scrap, so its text is what the editor has drawn. */
export function heldBy(field: Element, pass: Pass): string {
  return (isKeyCatcher(field, pass) ? drawingOf(field, pass)?.text : rawValue(field, pass)) ?? "";
}

export function masked(field: Element, value: string, pass: Pass): string {
  return value && isSecretField(field, pass) ? MASK : maskText(value);
}

export function quotedValue(field: Element, value: string, pass: Pass): string {
  const shown = masked(field, value, pass);
  return shown === MASK ? MASK : quote(shown, 200);
}

export function rejected(
  field: Element,
  problem: string,
  hint: string,
  pass: Pass,
  value: string = heldBy(field, pass),
): TabreinError {
  return new TabreinError(
    "value_rejected",
    `${roleAndName(field, pass)} ${problem}; it holds ${quotedValue(field, value, pass)}`,
    hint,
    { actual: masked(field, value, pass), actual_length: value.length },
  );
}

export function dispatchInputAndChange(field: Element): void {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/** The number in an ARIA attribute such as `aria-valuemax`. */
export function ariaNumber(element: Element, name: "valuenow" | "valuemin" | "valuemax"): number | undefined {
  const value = Number.parseFloat(element.getAttribute(`aria-${name}`) ?? "");
  return Number.isNaN(value) ? undefined : value;
}

/** Refuses a number that the control says it does not take, before anything is changed. */
export function checkRange(field: Element, value: number, pass: Pass): void {
  const [min, max] = [ariaNumber(field, "valuemin"), ariaNumber(field, "valuemax")];
  if (!(value < (min ?? value) || value > (max ?? value))) return;
  const isBound = (bound: number | undefined): boolean => Math.abs(bound ?? Number.POSITIVE_INFINITY) < 1e15;
  const range = [isBound(min) && `from ${min}`, isBound(max) && `up to ${max}`].filter(Boolean).join(" ");
  throw rejected(field, `takes a number ${range}`, "nothing was changed; give a number in that range", pass);
}
