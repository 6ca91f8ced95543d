import { quote } from "#protocol/text.ts";
import { roleOf } from "../../aria/roles.ts";
import { maskText } from "../../aria/secrets.ts";
import { isTextField } from "../../aria/states.ts";
import { changes } from "../../dom/changes.ts";
import { type Pass, perPass } from "../../dom/pass.ts";
import { contains, matches } from "../../dom/tree.ts";
import { legibleOf } from "../../structure/pieces.ts";
import type { Likeness } from "./likeness.ts";
import { surroundingsOf } from "./record.ts";
import { hasSameName, nameKey } from "./renames.ts";
import { type Change, changeOf, type Memory } from "./verdict.ts";

/** Ties a ref to the role, names and surroundings of a control, and to the element that shows it at present. */
export interface Binding {
  number: number;
  element: WeakRef<Element>;
  role: string;
  /** The name that it was bound with, and the last ones that it was allowed to take. */
  names: string[];
  /** Missing only until a snapshot's reply has been sent. */
  memory?: Memory;
  /** The document's change count when a snapshot last checked it. */
  seenAt?: number;
  /** What it takes besides to know the control in another element. */
  likeness?: Likeness;
  /** What was found to have changed, in words that may be empty. A stale ref never becomes valid again. */
  stale?: string;
}

const MAX_NAMES = 4;

export function addName(binding: Binding, name: string): void {
  const { names } = binding;
  if (!names.includes(name)) binding.names = [...names.slice(0, 1), ...names.slice(1).slice(2 - MAX_NAMES), name];
}

const touchedSince = perPass((count: number): Set<Node> | undefined => changes.touchedSince(count));

/**
 * Whether no change since `count` was in the element or in what it is known by. A style sheet or a field's value may
 * still differ, so this only saves work where the full check follows before any action.
 */
export function isUntouched({ memory }: Binding, element: Element, count: number, pass: Pass): boolean {
  const touched = touchedSince(count, pass);
  if (!memory || !touched) return false;
  if (touched.size === 0) return true;
  const { row, box, titles, pieces } = memory;
  const around =
    row?.deref() ??
    box?.deref() ??
    (memory.target && pieces.length === 0 ? element : element.parentElement?.parentElement);
  return (
    !pieces.some(({ kind }) => kind === "value") &&
    [around, ...titles.map(({ holder }) => holder.deref())].every(
      (holder) => holder?.isConnected && !touched.has(holder),
    ) &&
    contains(around ?? element, element)
  );
}

export function keepsName({ memory, role, names }: Binding, element: Element, pass: Pass): boolean {
  const seconds = (Date.now() - (memory?.at ?? 0)) / 1000;
  const name = nameKey(element, pass);
  // A widget that is built around a field may take its label over. In a list, other text has to tell the row then.
  const isKnownWithoutName = !memory?.isListed || memory.pieces.length > 0;
  const hasLostLabel = name === "" && matches(element, "input,select,textarea") && isKnownWithoutName;
  const isSame = names.includes(name) || hasLostLabel || hasSameName(names.at(-1) ?? "", element, seconds, pass);
  const roles = [role, roleOf(element)];
  // A list may give a role only to the item that has the focus, and a script may give a field suggestions.
  const isSameField = isTextField(element) && roles.every((each) => /^(?:text|search|combo)box$/.test(each));
  return isSame && (role === roles[1] || roles.includes("generic") || isSameField);
}

/** How the element differs from what the ref stands for, in words that may be empty. `undefined` if it does not. */
export function changeIn(binding: Binding, element: Element, pass: Pass): string | undefined {
  const { memory } = binding;
  if (!memory) return undefined;
  const change = changeOf(memory, surroundingsOf(element, memory, pass), pass);
  if (change) return describeChange(change, pass);
  return keepsName(binding, element, pass) ? undefined : "";
}

function describeChange({ was, now, isAmongTwins }: Change, pass: Pass): string {
  if (isAmongTwins) return "the list has changed, and another of its rows looks the same";
  const shown = (text: string): string => quote(maskText(text), 80);
  if (!now) return was === undefined ? "its key or address has changed" : "a text beside it is gone";
  if (legibleOf([now], pass).length === 0) return "a hidden text beside it has changed";
  return was === undefined ? `${shown(now.text)} has appeared` : `${shown(was)} has become ${shown(now.text)}`;
}
