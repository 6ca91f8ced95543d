import { TabreinError } from "#protocol/errors.ts";
import { CONTROL_SELECTOR, roleOf } from "../aria/roles.ts";
import { checkedState } from "../aria/states.ts";
import { changes } from "../dom/changes.ts";
import { Pass, queryAll } from "../dom/pass.ts";
import { enclosing, matches, shadowOf } from "../dom/tree.ts";
import { contextOf, labelOf } from "../structure/context.ts";
import { rowsAround } from "../structure/rows.ts";
import { refs } from "../targets/refs/ref-table.ts";
import { roleAndName } from "./not-yet.ts";
import { REVERT_MS, timers } from "./timers.ts";

/** How long a page may take to update the checked state, as when it asks its server first. */
const CHECKED_TIMEOUT_MS = 1500;

let last: { element: Element; identity: string; isUnchanged: (renamed: boolean) => boolean } | undefined;

const identityOf = (element: Element, pass: Pass): string =>
  `${roleOf(element)} ${labelOf(element, pass)} ${contextOf(element, pass)}`;
const isToggle = (element: Element): boolean => checkedState(element) !== undefined;

/** The checkbox that an element is, labels or holds, or else the only one in its row. */
export function toggleAt(element: Element, pass: Pass): Element | undefined {
  if (isToggle(element)) return element;
  const labelled = enclosing(element, "label")?.control;
  if (labelled && isToggle(labelled)) return labelled;
  const scopes = [
    shadowOf(element) ?? element,
    ...(matches(element, CONTROL_SELECTOR) ? [] : rowsAround(element, pass).slice(0, 1)),
  ];
  const [only, another] =
    scopes
      .map((scope) => [...scope.querySelectorAll(CONTROL_SELECTOR)].filter(isToggle))
      .find((found) => found.length > 0) ?? [];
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
  last = { element, identity: identityOf(element, pass), isUnchanged: refs.pin(element, pass) };
  return element;
}

/** Fails unless the click has left the checkbox as it was wanted. */
export async function readChecked(wanted: boolean): Promise<void> {
  if (!last) return;
  const { element, identity, isUnchanged } = last;
  await timers.drained(REVERT_MS, REVERT_MS * 3);
  for (const deadline = performance.now() + CHECKED_TIMEOUT_MS; ; await changes.next(50)) {
    const pass = new Pass();
    // The page may have re-rendered the row, or reused its nodes for another record.
    const now =
      element.isConnected && isUnchanged(true)
        ? [element]
        : queryAll(CONTROL_SELECTOR, pass).filter((other) => isToggle(other) && identityOf(other, pass) === identity);
    // If the row has left the list, as under a filter, the click counts as successful.
    if (now.length === 0 || now.some((toggle) => checkedState(toggle) === wanted)) return;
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
