import type { ElementState } from "#protocol/element-states.ts";
import { clip } from "#protocol/text.ts";
import { type Expectation, MASK, type StepValue } from "../../common/page-api.ts";
import { isTransparentControl } from "../aria/available.ts";
import { faceOf } from "../aria/face.ts";
import { isSecretField, maskText } from "../aria/secrets.ts";
import { isDisabled, isEditable, isTextField, rawValue } from "../aria/states.ts";
import { hiddenByAncestors } from "../dom/hidden-by.ts";
import type { Pass } from "../dom/pass.ts";
import { normalizeText, shownText } from "../dom/text.ts";
import { enclosing, matches } from "../dom/tree.ts";
import { isRendered, isVisibleToUser } from "../dom/visibility.ts";
import { toggleState } from "../structure/drawn-toggle.ts";
import { fieldAt } from "./field.ts";
import { toggleAt } from "./toggle.ts";

const MAX_ACTUAL = 2000;

/** A transparent checkbox or select is usually placed over a custom-drawn one, so it counts as visible. */
export function isVisible(element: Element, pass: Pass): boolean {
  if (isVisibleToUser(element, pass) || faceOf(element, pass)) return true;
  return (
    matches(element, "select,input:is([type=checkbox],[type=radio],[type=file])") &&
    isRendered(element, pass) &&
    hiddenByAncestors(element, pass) === "transparent" &&
    isTransparentControl(element, pass)
  );
}

export function examine(element: Element, expectation: Expectation, pass: Pass): StepValue<"examine"> {
  if (expectation.kind === "state") {
    const actual = stateOf(element, expectation.state, pass);
    return { passed: actual === expectation.state, actual };
  }
  const { kind, text } = expectation;
  const valueElement = kind === "value_equals" ? valueElementOf(element, pass) : element;
  const secret = isSecretField(valueElement, pass);
  const raw =
    kind === "value_equals" || isTextField(valueElement)
      ? rawValue(valueElement, pass)
      : isVisibleToUser(valueElement, pass)
        ? shownText(valueElement, pass)
        : "";
  if (raw === undefined) return { passed: false, actual: null };
  const shown = raw && secret ? MASK : maskText(raw);
  // Guessing a secret a character at a time must not work, so only its whole value can be checked.
  const passed =
    kind === "value_equals"
      ? raw === text
      : kind === "text_equals"
        ? normalizeText(raw) === normalizeText(text)
        : normalizeText(shown).includes(normalizeText(text));
  return { passed, actual: clip(shown, MAX_ACTUAL) };
}

export function valueElementOf(element: Element, pass: Pass): Element {
  return rawValue(element, pass) === undefined
    ? (enclosing(element, "label")?.control ?? fieldAt(element, pass) ?? element)
    : element;
}

/**
 * The element's actual state, of the same kind as `asked`: "visible" or "hidden" when asked about visibility, and so
 * on.
 */
export function stateOf(element: Element, asked: ElementState, pass: Pass): string {
  switch (asked) {
    case "visible":
    case "hidden":
      return isVisible(element, pass) ? "visible" : "hidden";
    case "attached":
    case "detached":
      return "attached";
    case "enabled":
    case "disabled":
      return isDisabled(element) ? "disabled" : "enabled";
    case "editable":
      return isEditable(fieldAt(element, pass) ?? element) ? "editable" : "not editable";
    case "populated":
      return rawValue(valueElementOf(element, pass), pass)?.trim() ? "populated" : "empty";
    default: {
      const checked = toggleState(toggleAt(element, pass) ?? element, pass);
      return checked === undefined
        ? "not a checkbox"
        : checked === "mixed"
          ? checked
          : checked
            ? "checked"
            : "unchecked";
    }
  }
}
