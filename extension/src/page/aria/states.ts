import { MASK } from "../../common/page-api.ts";
import type { Pass } from "../dom/pass.ts";
import { editorText, shownText } from "../dom/text.ts";
import { closest, matches } from "../dom/tree.ts";
import { drawingOf } from "./drawn-text.ts";
import { ariaOf, internalsOf } from "./internals.ts";
import { CHECKABLE_ROLES, isEditingHost, roleOf } from "./roles.ts";
import { isSecretField, maskText } from "./secrets.ts";

export type TextField = HTMLInputElement | HTMLTextAreaElement;

/** An input that holds a value which can be filled in, or a text area. */
export function isTextField(element: Element): element is TextField {
  return (
    element instanceof HTMLTextAreaElement ||
    (element instanceof HTMLInputElement &&
      !/^(?:button|checkbox|file|hidden|image|radio|reset|submit)$/.test(element.type))
  );
}

export function isDisabled(element: Element): boolean {
  if (matches(element, ":disabled") || internalsOf(element)?.states.disabled === "true") return true;
  if (element instanceof HTMLLabelElement && element.control?.matches(":disabled")) return true;
  const nearest = closest(
    element,
    (outer) => outer.hasAttribute("aria-disabled") || (outer.localName !== "fieldset" && matches(outer, ":disabled")),
  );
  return nearest !== undefined && (nearest.getAttribute("aria-disabled") === "true" || matches(nearest, ":disabled"));
}

export function isReadOnly(element: Element): boolean {
  return (isTextField(element) && element.readOnly) || element.getAttribute("aria-readonly") === "true";
}

export function isEditable(element: Element): boolean {
  const takesText = isTextField(element) || (element instanceof HTMLElement && element.isContentEditable);
  return takesText && !isReadOnly(element) && !isDisabled(element);
}

/** `undefined` for an element that cannot be checked. */
export function checkedState(element: Element): boolean | "mixed" | undefined {
  if (element instanceof HTMLInputElement && /^(?:checkbox|radio)$/.test(element.type))
    return element.indeterminate && element.type === "checkbox" ? "mixed" : element.checked;
  if (!CHECKABLE_ROLES.has(roleOf(element)) && !element.hasAttribute("aria-checked")) return undefined;
  const declared = ariaOf(element, "checked");
  return declared === "mixed" ? declared : declared === "true";
}

/** What a field holds, unmasked. `undefined` for an element that holds no value. */
export function rawValue(element: Element, pass: Pass): string | undefined {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ value }) => value).join(", ");
  if (element instanceof HTMLInputElement && element.type === "file")
    return [...(element.files ?? [])].map(({ name }) => name).join(", ");
  if (isTextField(element) || (element instanceof HTMLInputElement && element.type === "hidden")) return element.value;
  if (
    element instanceof HTMLProgressElement ||
    element instanceof HTMLMeterElement ||
    element instanceof HTMLOutputElement
  )
    return String(element.value);
  if (isEditingHost(element)) return editorText(element, pass);
  const declared = ariaOf(element, "valuetext") ?? element.getAttribute("aria-valuenow");
  return (
    declared ??
    (/^(?:textbox|searchbox|combobox|spinbutton)$/.test(roleOf(element)) ? shownText(element, pass) : undefined)
  );
}

/** What a field holds, as an agent may see it. */
export function shownValue(element: Element, pass: Pass): string | undefined {
  const value =
    element instanceof HTMLSelectElement
      ? [...element.selectedOptions].map(({ label }) => label).join(", ")
      : (drawingOf(element, pass)?.text ?? rawValue(element, pass));
  if (!value) return value;
  return isSecretField(element, pass) ? MASK : maskText(value);
}

/** The states that a snapshot prints after a control, such as `checked` or `disabled`. */
export function stateWords(element: Element): string[] {
  const is = (name: string): boolean => ariaOf(element, name) === "true";
  const checked = checkedState(element);
  const details =
    element.localName === "summary" && element.parentElement instanceof HTMLDetailsElement
      ? element.parentElement
      : undefined;
  const expanded = details ? String(details.open) : ariaOf(element, "expanded");
  const words = {
    checked: checked === true,
    mixed: checked === "mixed",
    pressed: is("pressed"),
    selected: is("selected"),
    current: !/^(?:false|)$/.test(element.getAttribute("aria-current") ?? ""),
    expanded: expanded === "true",
    collapsed: expanded === "false",
    "sorted ascending": element.getAttribute("aria-sort") === "ascending",
    "sorted descending": element.getAttribute("aria-sort") === "descending",
    required: is("required") || element.hasAttribute("required"),
    invalid: is("invalid") || matches(element, ":user-invalid"),
    readonly: isReadOnly(element),
    disabled: isDisabled(element),
  };
  return Object.entries(words).flatMap(([word, applies]) => (applies ? word : []));
}

export function placeholderOf(element: Element): string {
  return (
    element.getAttribute("placeholder") ??
    element.getAttribute("aria-placeholder") ??
    element.getAttribute("data-placeholder") ??
    ""
  );
}
