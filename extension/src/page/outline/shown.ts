import { labelsOf } from "../aria/name.ts";
import { displayOf, type Pass } from "../dom/pass.ts";
import { hasIllegibleText, hiddenBy, isRendered } from "../dom/visibility.ts";

/** An icon may stand in for a few words that cannot be read, but not for a sentence. */
const MAX_UNREAD_LENGTH = 40;

/** Whether a control in a part of the page that is shown gets a line. */
export function isOnShow(control: Element, pass: Pass): boolean {
  const length = control.localName === "a" && control.childElementCount === 0 ? control.textContent.trim().length : 0;
  if (length > 0 && !hasIllegibleText(control, pass)) return true;
  return length <= MAX_UNREAD_LENGTH && (isRendered(control, pass) || labelsOf(control, pass).length > 0);
}

export function hasOffscreenSibling(element: Element, pass: Pass): boolean {
  return [element.previousElementSibling, element.nextElementSibling].some(
    (sibling) =>
      sibling &&
      displayOf(sibling, pass) !== "none" &&
      hiddenBy(sibling, pass) === "offscreen" &&
      sibling.textContent.trim() !== "",
  );
}
