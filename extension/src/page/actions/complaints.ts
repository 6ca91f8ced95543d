/** The signs by which a page says that it does not accept what a control holds. */
import { quote } from "#protocol/text.ts";
import { wrappersOf } from "../aria/control-box.ts";
import { maskText } from "../aria/secrets.ts";
import { isRed } from "../dom/colour.ts";
import type { Pass } from "../dom/pass.ts";
import { contains, enclosing } from "../dom/tree.ts";

/** A wrapper with more elements than this is a part of the page, and no longer the control's own. */
const MAX_ELEMENTS = 60;

const MAX_REGIONS = 10;

/** An avatar may be red, and a search brings new ones. */
const INITIALS = /^\p{Lu}{1,2}$/u;

const isSmall = (box: Element): boolean => box.getElementsByTagName("*").length <= MAX_ELEMENTS;

/** The red texts around a control, and where a page puts its messages: in live regions, and last in its body. */
export function warningsAt(control: Element, pass: Pass): string[] {
  const messages = [
    ...document.querySelectorAll("[role=alert],[role=status],[aria-live],body > :nth-last-child(-n+3)"),
  ];
  const boxes = [
    wrappersOf(control, pass).findLast(isSmall) ?? [],
    messages.slice(-MAX_REGIONS).filter(isSmall),
  ].flat();
  return [...new Set(boxes.flatMap((box) => [box, ...box.querySelectorAll("*")]))]
    .filter((element) => !contains(control, element) && !enclosing(element, "a,button") && isRed(element, pass))
    .map((element) => element.textContent.trim())
    .filter((text) => /\p{L}/u.test(text) && !INITIALS.test(text));
}

/** `before` are the warnings that it had before it got the value. */
export function complaintAbout(control: Element, before: string[], pass: Pass): string | undefined {
  const warning = warningsAt(control, pass).find((text) => !before.includes(text));
  if (warning) return `the page says ${quote(maskText(warning), 120)} in red`;
  if (control instanceof HTMLInputElement && !control.validity.valid && !control.validity.valueMissing)
    if (control.validity.customError || !control.form?.noValidate)
      return `the value is invalid: ${quote(maskText(control.validationMessage), 120)}`;
  return enclosing(control, "[aria-invalid=true]") ? "the page marks the value as invalid" : undefined;
}
