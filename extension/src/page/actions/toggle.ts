import { TabreinError } from "#protocol/errors.ts";
import { refNumber } from "#protocol/target.ts";
import { isClickable } from "../aria/clickable.ts";
import { internals } from "../aria/internals.ts";
import { CONTROL_SELECTOR, roleOf } from "../aria/roles.ts";
import { checkedState } from "../aria/states.ts";
import { changes } from "../dom/changes.ts";
import { Pass, queryAll } from "../dom/pass.ts";
import { closest, enclosing, matches, shadowOf } from "../dom/tree.ts";
import { contextOf } from "../structure/context.ts";
import { drawnToggleState, toggleState } from "../structure/drawn-toggle.ts";
import { labelOf } from "../structure/labels.ts";
import { rowsAround } from "../structure/rows.ts";
import { refs } from "../targets/refs/ref-table.ts";
import { roleAndName } from "./not-yet.ts";
import { REVERT_MS, timers } from "./timers.ts";

/** How long a page may take to update the checked state, as when it asks its server first. */
const CHECKED_TIMEOUT_MS = 1500;

let last: { element: Element; ref: number; identity: string } | undefined;

const identityOf = (element: Element, pass: Pass): string =>
  `${roleOf(element)} ${labelOf(element, pass)} ${contextOf(element, pass)}`;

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
  last = { element, ref: refNumber(refs.bind(element, pass)) ?? 0, identity: identityOf(element, pass) };
  return element;
}

/** Fails unless the click has left the checkbox as it was wanted. */
export async function readChecked(wanted: boolean): Promise<void> {
  if (!last) return;
  const { element, ref, identity } = last;
  await timers.drained(REVERT_MS, REVERT_MS * 3);
  for (const deadline = performance.now() + CHECKED_TIMEOUT_MS; ; await changes.next(50)) {
    await internals.refresh();
    const pass = new Pass();
    // The page may have re-rendered the row, or reused its nodes for another record.
    const found = refs.peek(ref, pass);
    const now = found
      ? [found]
      : queryAll(CSS.escape(element.localName), pass).filter(
          (other) => toggleState(other, pass) !== undefined && identityOf(other, pass) === identity,
        );
    // If the row has left the list, as under a filter, the click counts as successful.
    if (now.length === 0 || now.some((toggle) => toggleState(toggle, pass) === wanted)) return;
    if (performance.now() > deadline) {
      throw new TabreinError(
        "value_rejected",
        `${roleAndName(element, pass)} was clicked, but is still ${wanted ? "not " : ""}ticked`,
        "the page refused it; a snapshot may show why",
        { actual: !wanted },
      );
    }
  }
}
