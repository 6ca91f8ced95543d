/** The signs by which a page says that it does not accept what a control holds. */
import { quote } from "#protocol/text.ts";
import { textsIn, wrappersOf } from "../aria/control-box.ts";
import { maskText } from "../aria/secrets.ts";
import { isRed } from "../dom/colour.ts";
import type { Pass } from "../dom/pass.ts";
import { contains, enclosing } from "../dom/tree.ts";

/** A wrapper with more elements than this is a part of the page, and no longer the control's own. */
const MAX_ELEMENTS = 60;

/** The red texts around a control. */
export function warningsAt(control: Element, pass: Pass): string[] {
  const wrapper = wrappersOf(control, pass).findLast((box) => box.getElementsByTagName("*").length <= MAX_ELEMENTS);
  return (wrapper ? textsIn(wrapper, pass) : [])
    .flatMap(({ element }) => [element, ...element.querySelectorAll("*")])
    .filter((element) => !contains(control, element) && !enclosing(element, "a,button") && isRed(element, pass))
    .map((element) => element.textContent.trim())
    .filter((text) => /\p{L}/u.test(text));
}

/** `before` are the warnings that it had before it got the value. */
export function complaintAbout(control: Element, before: string[], pass: Pass): string | undefined {
  const warning = warningsAt(control, pass).find((text) => !before.includes(text));
  if (warning) return `the page says ${quote(maskText(warning), 120)} beside it`;
  if (control instanceof HTMLInputElement && !control.validity.valid && !control.validity.valueMissing)
    if (control.validity.customError || !control.form?.noValidate)
      return `the value is invalid: ${quote(maskText(control.validationMessage), 120)}`;
  return enclosing(control, "[aria-invalid=true]") ? "the page marks the value as invalid" : undefined;
}
