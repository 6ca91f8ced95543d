/** Which of a list's options a value means. */

import { TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import { textsIn } from "../../aria/control-box.ts";
import { nameOf } from "../../aria/name.ts";
import { maskText } from "../../aria/secrets.ts";
import { checkedState, isDisabled } from "../../aria/states.ts";
import { type Pass, styleOf } from "../../dom/pass.ts";
import { fold, normalizeText } from "../../dom/text.ts";
import { closest, contains } from "../../dom/tree.ts";
import { bare } from "../../targets/printed-words.ts";
import { listed } from "../not-yet.ts";
import type { Option } from "./popups.ts";

const MAX_LISTED = 30;

export function valueOfOption({ element }: Option): string | undefined {
  return element.getAttribute("data-value") ?? element.getAttribute("value") ?? undefined;
}

export function isDisabledOption({ element }: Option, pass: Pass): boolean {
  const takesNoClicks = (part: Element | null): boolean => !!part && styleOf(part, pass).pointerEvents === "none";
  const isLeftOut = takesNoClicks(element) && !takesNoClicks(element.parentElement) && element.role === "option";
  return isDisabled(element) || styleOf(element, pass).cursor === "not-allowed" || isLeftOut;
}

export function isMarked({ element }: Option): boolean {
  const box = element.querySelector("input[type=checkbox]");
  return element.getAttribute("aria-selected") === "true" || checkedState(box ?? element) === true;
}

/** A list without ARIA may write a tick beside the option that is chosen. */
export function hasOnlyTick({ element }: Option, options: Option[]): boolean {
  const [tick, another] = options.filter(({ label }) => /[✓✔]/.test(label));
  const entry = closest(tick?.element ?? null, (outer) => contains(outer, element));
  const isOwn = (other: Option): boolean => other === tick || other.element === element;
  return entry !== undefined && !another && options.every((other) => isOwn(other) || !contains(entry, other.element));
}

/** Never by a part of its text, since "Niger" is not "Nigeria". An option may have a description beside its label. */
export function optionFor(wanted: string, options: Option[], pass: Pass): Option | undefined {
  const folded = fold(wanted);
  const tests: ((option: Option) => boolean)[] = [
    ({ label }) => label === normalizeText(wanted),
    ({ element, label, isPlain }) => fold(label) === folded || (!isPlain && fold(nameOf(element, pass)) === folded),
    (option) => valueOfOption(option) === wanted,
    ({ label }) => bare(label) === folded,
    ({ element, isPlain }) =>
      !isPlain &&
      !element.querySelector("[role=treeitem]") &&
      textsIn(element, pass).some(({ text }) => fold(text) === folded),
  ];
  const found =
    tests
      .values()
      .map((test) => options.filter(test))
      .find(({ length }) => length > 0) ?? [];
  const usable = found.filter((option) => !isDisabledOption(option, pass));
  const values = new Set(usable.map((option) => valueOfOption(option) ?? option));
  if (values.size <= 1) return usable[0] ?? found[0];
  const elements = usable.map(({ element }) => element);
  throw new TabreinError(
    "ambiguous_target",
    `several options are called ${quote(wanted, 60)}`,
    `the list is open, so click one: ${listed(elements, pass)}`,
  );
}

/** The only label that starts with the value's words, if the rest is a remark, as in "Ann Lee (Physician)" and "DEV - Development". */
export function fullLabelFor(wanted: string, labels: Iterable<string>): string | undefined {
  const start = fold(wanted);
  const restOf = (label: string): string => (fold(label).startsWith(start) ? fold(label).slice(start.length) : "");
  const [only = "", another] = new Set([...labels].filter((label) => /^[^\p{L}\p{N}]/u.test(restOf(label))));
  return start !== "" && !another && /^(?:: | [-–—|·•] | [([<])/.test(restOf(only)) ? only : undefined;
}

/** Those that have the wanted text in them come first. */
export function listLabels(labels: string[], wanted: string): string {
  const isNear = (label: string): number => Number(fold(label).includes(fold(wanted).slice(0, 3)));
  const sorted = labels.toSorted((a, b) => isNear(b) - isNear(a));
  const shown = sorted.slice(0, MAX_LISTED).map((label) => quote(maskText(label), 60));
  return [...shown, ...(labels.length > MAX_LISTED ? ["…"] : [])].join(", ");
}
