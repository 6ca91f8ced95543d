import { TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import type { NotYet, StepValue } from "../../common/page-api.ts";
import { isDisabled } from "../aria/states.ts";
import { Pass, queryAll } from "../dom/pass.ts";
import { normalizeText } from "../dom/text.ts";
import { shadowOf } from "../dom/tree.ts";
import { labelOf } from "../rows/context.ts";
import { action } from "./action.ts";
import { dispatchInputAndChange } from "./fill.ts";
import { checkReachable, checkUsable } from "./focus.ts";
import { roleAndName } from "./not-yet.ts";
import { timers } from "./timers.ts";
import { REVERT_MS } from "./toggle.ts";

let last: { select: HTMLSelectElement; label: string; values: string[] } | undefined;

export function select(target: Element, wanted: string[], pass: Pass): NotYet | StepValue<"select"> {
  const element =
    target.closest("select") ?? target.closest("label")?.control ?? shadowOf(target)?.querySelector("select") ?? target;
  if (!(element instanceof HTMLSelectElement))
    throw new TabreinError(
      "invalid_params",
      `${roleAndName(target, pass)} is not a native select`,
      "click it, then click the option",
    );
  if (!element.multiple && wanted.length !== 1)
    throw new TabreinError(
      "invalid_params",
      `${roleAndName(element, pass)} takes exactly one value`,
      "give one --value",
    );
  const notYet = checkUsable(element, pass) ?? checkReachable(element, pass);
  if (notYet) return notYet;
  const chosen = new Set<HTMLOptionElement>();
  for (const value of wanted) {
    const option = optionFor(element, value, pass);
    if (!(option instanceof HTMLOptionElement)) return option;
    chosen.add(option);
  }
  action.begin(element);
  element.focus();
  for (const option of element.options)
    if (element.multiple || chosen.has(option)) option.selected = chosen.has(option);
  const selection = selectionOf(element);
  last = { select: element, label: labelOf(element, pass), values: selection.selected_values };
  dispatchInputAndChange(element);
  return selection;
}

function selectionOf({ selectedOptions }: HTMLSelectElement): StepValue<"select"> {
  return {
    selected_values: [...selectedOptions].map(({ value }) => value),
    selected_labels: [...selectedOptions].map(({ label }) => label),
  };
}

function optionFor(element: HTMLSelectElement, wanted: string, pass: Pass): HTMLOptionElement | NotYet {
  const all = [...element.options];
  const tests = [
    ({ value }: HTMLOptionElement): boolean => value === wanted,
    ({ label }: HTMLOptionElement): boolean => normalizeText(label) === normalizeText(wanted),
    ({ label }: HTMLOptionElement): boolean =>
      normalizeText(label).toLowerCase() === normalizeText(wanted).toLowerCase(),
  ];
  const found = tests.map((test) => all.filter(test)).find((options) => options.length > 0) ?? [];
  const listed = (options: HTMLOptionElement[]): string =>
    options
      .slice(0, 30)
      .map(({ label, value }) => quote(label, 60) + (value === label ? "" : ` (${quote(value, 40)})`))
      .join(", ") + (options.length > 30 ? ", …" : "");
  if (new Set(found.map(({ value }) => value)).size > 1)
    throw new TabreinError(
      "ambiguous_target",
      `several options are called ${quote(wanted, 60)}`,
      `give its value: ${listed(found)}`,
    );
  const usable = found.find((option) => !isDisabled(option));
  if (usable) return usable;
  if (found.length > 0)
    return {
      notYet: "element_disabled",
      message: `the option ${quote(wanted, 60)} is disabled`,
      hint: `choose from ${listed(all.filter((option) => !isDisabled(option)))}`,
    };
  return {
    notYet: "locator_not_found",
    message: `${roleAndName(element, pass)} has no option ${quote(wanted, 60)}`,
    hint: `it has ${listed(all) || "none"}`,
  };
}

export async function readSelection(): Promise<void> {
  await timers.drained(REVERT_MS, REVERT_MS * 3);
  if (!last) return;
  const { select: chosen, label } = last;
  const pass = new Pass();
  // The page may have re-rendered the form.
  const [replacement, another] = (chosen.isConnected ? [] : queryAll("select", pass)).filter(
    (other) =>
      other.id === chosen.id &&
      other.getAttribute("name") === chosen.getAttribute("name") &&
      labelOf(other, pass) === label,
  );
  const selection = selectionOf(replacement instanceof HTMLSelectElement && !another ? replacement : chosen);
  if (selection.selected_values.join("\n") === last.values.join("\n")) return;
  const held = selection.selected_labels.map((label) => quote(label, 60)).join(", ") || "nothing";
  throw new TabreinError(
    "value_rejected",
    `${roleAndName(replacement ?? chosen, pass)} did not keep the choice; it holds ${held}`,
    "the page refused it; a snapshot may show why",
    { actual: selection.selected_values },
  );
}
