import { labelsOf } from "../aria/name.ts";
import type { Pass } from "../dom/pass.ts";
import { hasIllegibleText, isRendered } from "../dom/visibility.ts";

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
