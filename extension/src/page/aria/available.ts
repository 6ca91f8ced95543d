import { hiddenByAncestors } from "../dom/hidden-by.ts";
import type { Pass } from "../dom/pass.ts";
import { perPass, styleOf } from "../dom/pass.ts";
import { appearsOnHover } from "../dom/style-rules.ts";
import { matches, parentOf } from "../dom/tree.ts";
import { blockerOf, hasIllegibleText, isRendered } from "../dom/visibility.ts";
import { faceOf } from "./face.ts";
import { labelsOf } from "./name.ts";
import { isControl } from "./roles.ts";
import { isTextField } from "./states.ts";

/**
 * A link with a few illegible words is probably shown as an icon. One with more illegible text than this is treated as
 * hidden.
 */
const MAX_ILLEGIBLE_LENGTH = 40;

/** Whether a control in a visible part of the page gets a line in the snapshot. */
export function shouldListControl(control: Element, pass: Pass): boolean {
  const length = control.localName === "a" && control.childElementCount === 0 ? control.textContent.trim().length : 0;
  if (length > 0 && !hasIllegibleText(control, pass)) return true;
  return length <= MAX_ILLEGIBLE_LENGTH && (isRendered(control, pass) || labelsOf(control, pass).length > 0);
}

/** Whether a person could use the element: it is visible, has a visible face or label, or appears on hover. */
export function isAvailableToUser(element: Element, pass: Pass): boolean {
  if (blockerOf(element, pass)) return false;
  if (faceOf(element, pass)) return true;
  // An editor keeps such a field at its caret for input methods.
  if (matches(element, "textarea[aria-hidden=true][readonly][tabindex='-1']")) return false;
  if (isRendered(element, pass)) {
    const hiddenReason = hiddenByAncestors(element, pass);
    if (hiddenReason === undefined || (hiddenReason === "transparent" && isTransparentControl(element, pass)))
      return true;
  }
  return (
    labelsOf(element, pass).some(
      (label) => isRendered(label, pass) && !hiddenByAncestors(label, pass) && !isTextField(element),
    ) || isRevealedByHover(element, pass)
  );
}

/**
 * A control that is transparent while its parent is visible is usually placed over a custom-drawn one. One that is
 * `aria-hidden` and that the pointer passes through only carries another control's value into a form.
 */
export function isTransparentControl(element: Element, pass: Pass): boolean {
  const parent = parentOf(element);
  const isTwin = element.getAttribute("aria-hidden") === "true" && styleOf(element, pass).pointerEvents === "none";
  return isControl(element) && !isTwin && parent !== null && hiddenByAncestors(parent, pass) === undefined;
}

const isRevealedByHover = perPass((element: Element, pass): boolean => {
  const parent = parentOf(element);
  if (!parent) return false;
  if (isRendered(parent, pass) && !hiddenByAncestors(parent, pass)) return appearsOnHover(element, pass);
  // A wrapper of hidden buttons has no size of its own.
  return isRevealedByHover(parent, pass) || (parent.checkVisibility() && appearsOnHover(element, pass));
});
