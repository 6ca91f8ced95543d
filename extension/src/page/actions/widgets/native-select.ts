/** The browser's own select, and its suggestions from a `datalist`. Neither takes clicks from the debugger. */
import { TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import type { NotYet } from "../../../common/page-api.ts";
import type { Choice, Selected } from "../../../common/routine.ts";
import { isDisabled } from "../../aria/states.ts";
import { Pass } from "../../dom/pass.ts";
import { normalizeText } from "../../dom/text.ts";
import { dispatchInputAndChange } from "../field.ts";
import { checkReachable, checkUsable } from "../focus.ts";
import { byScript, passing } from "../moves.ts";
import { roleAndName } from "../not-yet.ts";
import { type Reading, readBack } from "../read-back.ts";
import { type Moves, routine } from "../routine.ts";
import { fullLabelFor } from "./options.ts";
import { enterText, expectText } from "./text-field.ts";

type Owner = HTMLSelectElement | HTMLInputElement;

async function* optionsFor(element: Owner, { values: wanted, by }: Choice): Moves<HTMLOptionElement[]> {
  if (!element.multiple && wanted.length !== 1)
    throw new TabreinError(
      "invalid_params",
      `${roleAndName(element, new Pass())} takes exactly one value`,
      "give one --value",
    );
  let options: (HTMLOptionElement | NotYet)[] = [];
  yield* passing((pass) => {
    const unusable = checkUsable(element, pass) ?? checkReachable(element, pass);
    if (unusable) return unusable;
    options = wanted.map((value) => optionFor(element, value, by, pass));
    return options.find((option): option is NotYet => !(option instanceof HTMLOptionElement));
  });
  return options as HTMLOptionElement[];
}

export async function* chooseNatively(element: HTMLSelectElement, choice: Choice): Moves<Selected> {
  const chosen = new Set(yield* optionsFor(element, choice));
  const selection = selectionOf([...element.options].filter((option) => chosen.has(option)));
  expectSelection(element, selection.selected_values);
  routine.assume(selection);
  yield byScript(element, () => {
    element.focus();
    for (const option of element.options)
      if (element.multiple || chosen.has(option)) option.selected = chosen.has(option);
    dispatchInputAndChange(element);
  });
  return selection;
}

export async function* chooseInDatalist(input: HTMLInputElement, choice: Choice): Moves<Selected> {
  const selection = selectionOf(yield* optionsFor(input, choice));
  const value = selection.selected_values.join(",");
  expectText(input, value);
  routine.assume(selection);
  yield* enterText(input, value, false, false);
  yield byScript(input, () => input.blur());
  return selection;
}

function selectionOf(options: HTMLOptionElement[]): Selected {
  return {
    selected_values: options.map(({ value }) => value),
    selected_labels: options.map(({ label, value }) => label || value),
  };
}

/** The options that a text may mean. A person sees only labels, and a script may know values. */
export function optionsMeant(all: HTMLOptionElement[], wanted: string, by: Choice["by"]): HTMLOptionElement[] {
  const full = fullLabelFor(
    wanted,
    all.map(({ label }) => label),
  );
  const tests = [
    ({ label }: HTMLOptionElement): boolean => normalizeText(label) === normalizeText(wanted),
    ({ label }: HTMLOptionElement): boolean =>
      normalizeText(label).toLowerCase() === normalizeText(wanted).toLowerCase(),
    ({ label }: HTMLOptionElement): boolean => label === full,
  ];
  const [exact = [], ...looser] = tests.map((test) => (by === "value" ? [] : all.filter(test)));
  const byValue = by === "label" ? [] : all.filter(({ value }) => value === wanted);
  if (byValue.length === 0) return [exact, ...looser].find((options) => options.length > 0) ?? [];
  if (exact.length === 0 || exact.some((option) => byValue.includes(option))) return byValue;
  throw new TabreinError(
    "ambiguous_target",
    `${quote(wanted, 60)} is the label of one option, and the value of the option ${quote(byValue[0]?.label ?? "", 60)}`,
    "nothing was chosen; give --by label or --by value",
  );
}

function describeOption({ label, value, parentElement: group }: HTMLOptionElement): string {
  const place = group instanceof HTMLOptGroupElement ? ` in ${quote(group.label, 40)}` : "";
  return quote(label, 60) + place + (value === label ? "" : ` (${quote(value, 40)})`);
}

function optionFor(element: Owner, wanted: string, by: Choice["by"], pass: Pass): HTMLOptionElement | NotYet {
  const all = [...((element instanceof HTMLSelectElement ? element : element.list)?.options ?? [])];
  const found = optionsMeant(all, wanted, by);
  const listed = (options: HTMLOptionElement[]): string =>
    options.slice(0, 30).map(describeOption).join(", ") + (options.length > 30 ? ", …" : "");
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

/** Whether it shows no choice, but a blank or a prompt. */
const isAtPrompt = ({ multiple, selectedOptions: [option] }: HTMLSelectElement): boolean =>
  !multiple &&
  (!option || option.value === "" || option.disabled || option.hidden === true || !/[\p{L}\p{N}]/u.test(option.label));

function expectSelection(first: HTMLSelectElement, values: string[]): void {
  const read = (select: Element, pass: Pass): Reading => {
    if (!(select instanceof HTMLSelectElement))
      return { doubt: "the page has put another kind of control in its place" };
    const selection = selectionOf([...select.selectedOptions]);
    if (selection.selected_values.join("\n") === values.join("\n")) return {};
    const held = selection.selected_labels.map((label) => quote(label, 60)).join(", ") || "nothing";
    const refusal = new TabreinError(
      "value_rejected",
      `${roleAndName(select, pass)} did not keep the choice; it holds ${held}`,
      "the page refused it; a snapshot may show why",
      { actual: selection.selected_values },
    );
    return { refusal, isReset: mayAct && (isAtPrompt(select) || select.selectedIndex === 0) };
  };
  // A prompt such as "Add a filter…" may well have its words as its value.
  const mayAct =
    isAtPrompt(first) || (first.selectedIndex === 0 && !first.options[0]?.hasAttribute("value") && !first.name);
  readBack.expect(first, { kind: "choice", read, mayAct });
}
