/** A library may hide a native select, draw a control of its own for it, and keep the two in step. */
import { wrappersOf } from "../../aria/control-box.ts";
import { type Pass, styleOf } from "../../dom/pass.ts";
import { isVisibleToUser } from "../../dom/visibility.ts";

/** A transparent select that takes clicks is the real control, under a drawing. */
export function isHiddenSelect(element: Element | null, pass: Pass): element is HTMLSelectElement {
  if (!(element instanceof HTMLSelectElement) || isVisibleToUser(element, pass)) return false;
  const { opacity, pointerEvents } = styleOf(element, pass);
  return opacity !== "0" || pointerEvents === "none" || !element.checkVisibility();
}

/** The one that a drawn control stands for: in its wrapper, or right before that. */
export function hiddenSelectOf(control: Element, pass: Pass): HTMLSelectElement | undefined {
  for (const box of [control, ...wrappersOf(control, pass)]) {
    const near = [box.previousElementSibling, ...box.querySelectorAll("select")];
    const [only, another] = near.filter((element) => isHiddenSelect(element, pass));
    // One without labels only carries the value for the form.
    if (only) return another || [...only.options].some(({ value, label }) => value && !label) ? undefined : only;
  }
  return undefined;
}
