/** Keeps refs valid through what the agent's own action does to its element, and to the controls beside it. */

import { CONTROL_SELECTOR } from "../../aria/roles.ts";
import { checkedState, stateWords } from "../../aria/states.ts";
import { changes } from "../../dom/changes.ts";
import { Pass } from "../../dom/pass.ts";
import { work } from "../../dom/work.ts";
import { addName, type Binding, isUntouched } from "./binding.ts";
import { surroundingsOf } from "./record.ts";
import { isRename, nameKey } from "./renames.ts";
import { changeOf, memoryOf, type OwnAction } from "./verdict.ts";

const NEIGHBOURS = `${CONTROL_SELECTOR},td,[role=gridcell]`;
const MAX_NEIGHBOURS = 20;

interface Bindings {
  byElement: WeakMap<Element, Binding>;
  byNumber: Map<number, Binding>;
}

/** A control that toggles may word its new state in any way. */
const toggledWord = (element: Element): string | undefined =>
  stateWords(element).find((word) => /^(?:checked|pressed|expanded)$/.test(word));

/** With `setsValue`, all that the action does counts as typing into the element. */
export function followAction(
  element: Element,
  setsValue: boolean,
  { byElement, byNumber }: Bindings,
  signal: AbortSignal,
): void {
  const binding = byElement.get(element);
  const countBefore = changes.count;
  const state = toggledWord(element);
  let isTyping = setsValue;
  const follow = (): void => {
    if (!binding || !work.isUnderWay || !element.isConnected) return;
    const pass = new Pass();
    const box = binding.memory?.row?.deref() ?? element.parentElement?.parentElement;
    const neighbours = box?.querySelectorAll(NEIGHBOURS) ?? [];
    for (const control of new Set([element, ...(neighbours.length > MAX_NEIGHBOURS ? [] : neighbours)])) {
      const bound = byElement.get(control);
      if (bound && !isUntouched(bound, control, countBefore, pass))
        adopt(bound, control, { element, isOnIt: control === element, isTyping }, pass);
    }
    const name = nameKey(element, pass);
    if (binding.names.includes(name) || isNameOfAnother(name, binding, byNumber, pass)) return;
    if (isTyping || state !== toggledWord(element) || isRename(binding.names[0] ?? "", name)) addName(binding, name);
  };
  const noteTyping = ({ target }: Event): void => {
    if (!work.isUnderWay || !(target instanceof Element) || checkedState(target) !== undefined) return;
    isTyping = true;
    follow();
  };
  addEventListener("input", noteTyping, { capture: true, signal });
  changes.subscribe(follow, signal);
}

function adopt(binding: Binding, control: Element, own: OwnAction, pass: Pass): void {
  if (!binding.memory || binding.stale !== undefined) return;
  const around = surroundingsOf(control, binding.memory, pass);
  // A text that is gone is not forgotten, since another record's may come in its place.
  const isEmptied = around.pieces.length < binding.memory.pieces.length && !own.isTyping;
  if (!isEmptied && !changeOf(binding.memory, around, pass, own))
    binding.memory = memoryOf(around, pass, binding.memory);
}

/** A name that another element has just lost is not a rename: the list has reused its elements for other records. */
function isNameOfAnother(name: string, to: Binding, all: Bindings["byNumber"], pass: Pass): boolean {
  return all.values().some((other) => {
    if (other === to || other.stale !== undefined || other.role !== to.role || other.names.join() !== name)
      return false;
    const element = other.element.deref();
    return !element?.isConnected || nameKey(element, pass) !== name;
  });
}
