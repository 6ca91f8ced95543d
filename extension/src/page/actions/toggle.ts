import { TabreinError } from "#protocol/errors.ts";
import { isClickable } from "../aria/clickable.ts";
import { CONTROL_SELECTOR, roleOf } from "../aria/roles.ts";
import { checkedState } from "../aria/states.ts";
import { Pass } from "../dom/pass.ts";
import { closest, enclosing, matches, shadowOf } from "../dom/tree.ts";
import { drawnToggleState, toggleState } from "../structure/drawn-toggle.ts";
import { rowsAround } from "../structure/rows.ts";
import { roleAndName } from "./not-yet.ts";
import { readBack } from "./read-back.ts";

/** In a row with more elements than this, only the controls with a role are looked at. */
const MAX_ROW_ELEMENTS = 100;

/** The checkbox that an element is, labels or holds, or else the only one in its row. */
export function toggleAt(element: Element, pass: Pass): Element | undefined {
  if (checkedState(element) !== undefined) return element;
  const labelled = enclosing(element, "label")?.control;
  if (labelled && toggleState(labelled, pass) !== undefined) return labelled;
  const isDrawn = (other: Element): boolean => isClickable(other, pass) && drawnToggleState(other, pass) !== undefined;
  const togglesIn = (scope: ParentNode): Element[] => {
    const declared = [...scope.querySelectorAll(CONTROL_SELECTOR)].filter(
      (other) => toggleState(other, pass) !== undefined,
    );
    return declared[0]
      ? declared
      : scope.querySelectorAll("*").values().take(MAX_ROW_ELEMENTS).filter(isDrawn).toArray();
  };
  const inside = togglesIn(shadowOf(element) ?? element);
  if (!inside[0] && drawnToggleState(element, pass) !== undefined) return element;
  const clickable = closest(element, (outer) => isClickable(outer, pass));
  if (!inside[0] && clickable && isDrawn(clickable)) return clickable;
  const rows = matches(element, CONTROL_SELECTOR) ? [] : rowsAround(element, pass).slice(0, 1);
  const [only, another] = inside[0] ? inside : rows.flatMap(togglesIn);
  return another ? undefined : only;
}

export function toggleOf(target: Element, wanted: boolean, pass: Pass): Element {
  const element = toggleAt(target, pass);
  if (!element)
    throw new TabreinError(
      "invalid_params",
      `${roleAndName(target, pass)} is not a checkbox, radio button or switch`,
      "use `click`, or name the checkbox",
    );
  if (!wanted && roleOf(element).endsWith("radio") && checkedState(element)) {
    throw new TabreinError(
      "invalid_params",
      `${roleAndName(element, pass)} cannot be unticked`,
      "check another radio button of its group",
    );
  }
  return element;
}

export function describeIgnoredClick(toggle: Element, wanted: boolean, pass: Pass): string {
  return `${roleAndName(toggle, pass)} was clicked, but is ${wanted ? "not" : "still"} ticked`;
}

export function expectTick(toggle: Element, wanted: boolean): void {
  const wasMixed = toggleState(toggle, new Pass()) === "mixed";
  readBack.expect(toggle, {
    kind: "tick",
    read: (now, pass) => {
      const state = toggleState(now, pass);
      if (state === undefined) return { doubt: `${roleAndName(now, pass)} no longer shows whether it is ticked` };
      if (state === wanted) return {};
      const message = describeIgnoredClick(now, wanted, pass);
      const hint =
        "the page refused it, as it would a person's click, so clicking again is of no use; the screen may show why";
      return {
        refusal: new TabreinError("value_rejected", message, hint, {
          actual: !wanted,
          ...(wasMixed && state !== "mixed" && { reason: "was_mixed" }),
        }),
      };
    },
  });
}
