import type { Target } from "#protocol/target.ts";
import type { RecordedAction } from "../../common/page-api.ts";
import type { PageMessage } from "../../common/page-messages.ts";
import { action } from "../actions/action.ts";
import { isKeyCatcher } from "../actions/field.ts";
import { ownSteps } from "../actions/own-steps.ts";
import { nameOf } from "../aria/name.ts";
import { isControl, isEditingHost } from "../aria/roles.ts";
import { isSecretField } from "../aria/secrets.ts";
import { checkedState, isTextField, rawValue } from "../aria/states.ts";
import { Pass } from "../dom/pass.ts";
import { closest, elementAt, enclosing, focusedElement, matches } from "../dom/tree.ts";
import { overlay } from "../overlay/overlay.tsx";
import { labelOf } from "../structure/labels.ts";
import { locatorsOf } from "../targets/durable.ts";

/** In a field these keys only edit the text, and the resulting value is recorded as a fill. */
const EDITING_KEYS =
  /^(?:Backspace|Delete|Home|End|ArrowLeft|ArrowRight|Tab|Process|Dead|Unidentified|Shift|Control|Alt|AltGraph|Meta|CapsLock|.)$/u;

const takesText = (element: Element): boolean => isTextField(element) || isEditingHost(element);

/**
 * Reports the actions in this document to the worker, until `signal` aborts. Its listeners run after the guard's, so
 * blocked input is not recorded.
 */
export function record(post: (message: PageMessage) => void, signal: AbortSignal): void {
  const report = (step: RecordedAction): void => post({ type: "recorded", step });
  ownSteps.report = report;
  signal.addEventListener("abort", () => {
    ownSteps.report = undefined;
  });
  /** The control that the pointer came to last, with the name that it had before the page could react. */
  let entered: { element: Element; name: string } | undefined;
  /** What has been typed into a terminal since anything else was done. */
  let line: { element: Element; text: string } | undefined;
  /** An element's target from before the page could react: a click may take its row away, and typing may change its name. */
  let known: { element: Element; target: Target | undefined } | undefined;
  const targetOf = (element: Element, recompute: boolean = false): Target | undefined => {
    if (recompute || known?.element !== element) {
      const pass = new Pass();
      const isRenamed = entered?.element === element && entered.name !== nameOf(element, pass);
      const targets = locatorsOf(element, pass, isRenamed ? 5 : 1);
      known = { element, target: targets.find(({ name, label }) => !isRenamed || (name ?? label) === undefined) };
    }
    return known.target;
  };
  const on = <Type extends keyof WindowEventMap>(type: Type, listener: (event: WindowEventMap[Type]) => void): void =>
    // A file input is set by the page script, whose events are not trusted.
    addEventListener(
      type,
      (event) =>
        (event.isTrusted || (/^(?:input|change)$/.test(type) && action.isInFirstTask)) &&
        !overlay.owns(event) &&
        !ownSteps.isRunning &&
        listener(event),
      { capture: true, signal },
    );
  const elementOf = (event: Event): Element | undefined => {
    const [first] = event.composedPath();
    const hit =
      event instanceof MouseEvent && event.detail > 0 && !(first instanceof HTMLInputElement)
        ? elementAt(event.clientX, event.clientY)
        : event instanceof MouseEvent || event.type === "change"
          ? first
          : (focusedElement() ?? first);
    return hit instanceof Element ? (closest(hit, isControl) ?? hit) : undefined;
  };
  let lastKey = "";

  on("pointerover", (event) => {
    const element = closest(elementAt(event.clientX, event.clientY), isControl);
    if (element !== entered?.element) entered = element && { element, name: nameOf(element, new Pass()) };
  });
  on("pointerdown", (event) => {
    const hit = elementAt(event.clientX, event.clientY);
    [lastKey, line] = ["", undefined];
    if (hit) targetOf(closest(hit, isControl) ?? hit, true);
  });
  on("click", (event) => {
    const element = elementOf(event);
    if (
      !element ||
      takesText(element) ||
      enclosing(element, "select") ||
      (!isControl(element) && enclosing(element, "label")?.control)
    )
      return;
    const checked = checkedState(element);
    const target = targetOf(element);
    // A native checkbox has already changed its state when its click event is dispatched.
    if (checked !== undefined)
      report({
        step:
          element instanceof HTMLInputElement === (checked === true) || matches(element, "[role$=radio]")
            ? "check"
            : "uncheck",
        target,
      });
    else if (matches(element, "input[type=file]")) return;
    else if (event.detail > 0 || lastKey === " ")
      report({
        step: "click",
        target,
        replacesLast: event.detail > 1,
        params: { ...(event.detail > 1 && { click_count: Math.min(3, event.detail) }), ...modifiersOf(event) },
      });
  });
  on("contextmenu", (event) => {
    const element = event.button === 2 ? elementAt(event.clientX, event.clientY) : null;
    if (element && !closest(element, takesText))
      report({ step: "click", target: targetOf(closest(element, isControl) ?? element), params: { button: "right" } });
  });
  on("beforeinput", (event) => {
    const field = elementOf(event);
    if (field && takesText(field)) targetOf(field);
  });
  on("input", (event) => {
    const field = elementOf(event);
    const pass = new Pass();
    if (!field || !takesText(field) || isKeyCatcher(field, pass)) return;
    const secret = isSecretField(field, pass);
    const value = rawValue(field, pass) ?? "";
    report({
      step: "fill",
      replacesLast: true,
      target: targetOf(field),
      typed: {
        label: labelOf(field, pass) || (field.getAttribute("name") ?? ""),
        isEmpty: value === "",
        value: secret ? undefined : value,
      },
    });
  });
  on("change", (event) => {
    const element = elementOf(event);
    if (element instanceof HTMLSelectElement)
      report({
        step: "select",
        replacesLast: true,
        target: targetOf(element),
        params: choiceIn(element),
      });
    else if (element?.matches("input[type=file]"))
      report({ step: "upload", target: targetOf(element), typed: { param: "file", label: "file", isEmpty: false } });
  });
  on("keydown", (event) => {
    const focused = focusedElement();
    const element = focused === document.body ? null : focused;
    const { modifiers = [] } = modifiersOf(event);
    lastKey = event.key;
    // An editor's or a terminal's hidden field never holds the text, so there the keys are what is recorded.
    const isDrawnElsewhere = element !== null && isKeyCatcher(element, new Pass());
    if (isDrawnElsewhere && [...event.key].length === 1 && !event.ctrlKey && !event.metaKey) {
      const replacesLast = line?.element === element;
      line = { element, text: (replacesLast ? line?.text : "") + event.key };
      const typed = { param: "text", label: labelOf(element, new Pass()), isEmpty: false, value: line.text };
      return report({ step: "type", replacesLast, target: targetOf(element), typed });
    }
    if (event.key !== "Shift") line = undefined;
    const isMultiline = element !== null && takesText(element) && !(element instanceof HTMLInputElement);
    const isShortcut =
      (event.ctrlKey || event.metaKey || event.altKey) &&
      !/^(?:Control|Meta|Alt|Shift|AltGraph|[acvxyz]|Backspace|Arrow.*|Home|End)$/i.test(event.key) &&
      !event.getModifierState("AltGraph");
    const isEditing =
      element !== null &&
      !isDrawnElsewhere &&
      (matches(element, "select,input[type=radio]") ||
        (takesText(element) && !matches(element, "[type=range]")
          ? EDITING_KEYS.test(event.key)
          : /^(?: |CapsLock|Dead|Process|Unidentified)$/.test(event.key)) ||
        (isMultiline && /^Arrow|^Page/.test(event.key)) ||
        (element instanceof HTMLTextAreaElement && event.key === "Enter"));
    if (event.isComposing || (!isShortcut && (isEditing || /^(?:Tab|Shift|Control|Alt|Meta)$/.test(event.key)))) return;
    if (element && isSecretField(element, new Pass()) && [...event.key].length === 1) return;
    report({
      step: "press",
      isOptionalTarget: true,
      target: element ? targetOf(element) : undefined,
      params: { key: [...modifiers, event.key === " " ? "Space" : event.key].join("+") },
    });
  });
}

function modifiersOf({ ctrlKey, metaKey, altKey, shiftKey }: MouseEvent | KeyboardEvent): { modifiers?: string[] } {
  const modifiers = [(ctrlKey || metaKey) && "Mod", altKey && "Alt", shiftKey && "Shift"].filter(
    (name) => name !== false,
  );
  return modifiers.length > 0 ? { modifiers } : {};
}

function choiceIn({ options, selectedOptions }: HTMLSelectElement): { values: string[]; by?: "value" } {
  const values = [...selectedOptions].map(({ value }) => value);
  const isInDoubt = [...options].some(({ label, selected }) => !selected && values.includes(label));
  return { values, ...(isInDoubt && { by: "value" }) };
}
