/** A click does not say which state it wants, so it cannot fail as `check` does. But the agent has to learn of a box that ignored it. */
import { refNumber } from "#protocol/target.ts";
import { roleOf } from "../aria/roles.ts";
import { checkedState } from "../aria/states.ts";
import type { Pass } from "../dom/pass.ts";
import { enclosing } from "../dom/tree.ts";
import { isBehindModal } from "../structure/layers.ts";
import { refs } from "../targets/refs/ref-table.ts";
import { describeIgnoredClick } from "./toggle.ts";

let clicked: { ref: number; state: ReturnType<typeof checkedState> } | undefined;

/** Call before a click. Tells whether it is on a checkbox or a switch, or on the label of one. */
export function noteClickedBox(element: Element, pass: Pass): boolean {
  const box = enclosing(element, "a[href],button:not([role])")
    ? undefined
    : (enclosing(element, "label")?.control ?? element);
  const isBox = box !== undefined && /^(?:checkbox|switch)$/.test(roleOf(box));
  clicked = isBox ? { ref: refNumber(refs.bind(box, pass)) ?? 0, state: checkedState(box) } : undefined;
  return isBox;
}

/** What to tell if it is as it was, unless a dialog now asks about it. */
export function unchangedBox(pass: Pass): string | null {
  const box = clicked && refs.peek(clicked.ref, pass);
  const state = box && checkedState(box);
  if (!box || state === undefined || state !== clicked?.state || isBehindModal(box, pass)) return null;
  return describeIgnoredClick(box, !state, pass);
}
