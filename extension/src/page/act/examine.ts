import type { ElementState } from "#protocol/element-states.ts";
import { clip } from "#protocol/text.ts";
import { type Expectation, MASK, type StepValue } from "../../common/page-api.ts";
import { isSecretField, maskText } from "../aria/secrets.ts";
import { checkedState, isDisabled, isEditable, isTextField, rawValue } from "../aria/states.ts";
import type { Pass } from "../dom/pass.ts";
import { shownText, tidy } from "../dom/text.ts";
import { hiddenByAncestors, isRendered, isSeen } from "../dom/visibility.ts";
import { isTransparentControl } from "../locate/narrowing.ts";
import { fieldAt } from "./fill.ts";
import { toggleAt } from "./toggle.ts";

const MAX_ACTUAL = 2000;

/** A transparent checkbox or select lies over a drawing of one, and counts as that. */
export function isVisible(element: Element, pass: Pass): boolean {
  if (isSeen(element, pass)) return true;
  return (
    element.matches("select,input:is([type=checkbox],[type=radio],[type=file])") &&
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
  const holder = kind === "value_equals" ? holderOf(element, pass) : element;
  const secret = isSecretField(holder, pass);
  const raw =
    kind === "value_equals" || isTextField(holder)
      ? rawValue(holder, pass)
      : isSeen(holder, pass)
        ? shownText(holder, pass)
        : "";
  if (raw === undefined) return { passed: false, actual: null };
  const shown = raw && secret ? MASK : maskText(raw);
  // Guessing a secret a character at a time must not work, so only its whole value can be checked.
  const passed =
    kind === "value_equals"
      ? raw === text
      : kind === "text_equals"
        ? tidy(raw) === tidy(text)
        : tidy(shown).includes(tidy(text));
  return { passed, actual: clip(shown, MAX_ACTUAL) };
}

function holderOf(element: Element, pass: Pass): Element {
  return rawValue(element, pass) === undefined
    ? (element.closest("label")?.control ?? fieldAt(element, pass) ?? element)
    : element;
}

/** The element's state, in the terms of the one that is asked about. */
function stateOf(element: Element, asked: ElementState, pass: Pass): string {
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
      return rawValue(holderOf(element, pass), pass)?.trim() ? "populated" : "empty";
    default: {
      const checked = checkedState(toggleAt(element, pass) ?? element);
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
