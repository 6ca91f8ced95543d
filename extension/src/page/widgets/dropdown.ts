/** Chooses in a dropdown or a list that the page draws itself, and checks what its control then shows. */
import { TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import type { NotYet } from "../../common/page-api.ts";
import type { Selected } from "../../common/routine.ts";
import { filled } from "../act/filled.ts";
import { checkUsable } from "../act/focus.ts";
import { answer, byScript, click, passing, reaction, until } from "../act/moves.ts";
import { roleAndName } from "../act/not-yet.ts";
import { type Moves, routine } from "../act/routine.ts";
import { boxAroundControl, fold, hasEntry, type Tag, tagsIn, textsIn, wrappersOf } from "../aria/control-box.ts";
import { maskText } from "../aria/secrets.ts";
import { checkedState, isTextField } from "../aria/states.ts";
import { Pass } from "../dom/pass.ts";
import { contains, matches } from "../dom/tree.ts";
import { OpenList } from "./open-list.ts";
import { isDisabledOption, listLabels, valueOfOption } from "./options.ts";
import type { Option } from "./popups.ts";
import { enterText } from "./text-field.ts";

/** How long a control may take to show the choice: without a sign of work, and when it asks its server. */
const SHOWING_MS = 600;
const SAVING_MS = 5000;

interface Choice extends Option {
  wanted: string;
  value: string;
  /** The list had it marked before the click. */
  wasMarked: boolean;
  /** It only leads to further options. */
  opensMore?: boolean;
}

export async function* chooseInDropdown(control: Element, values: string[], isInCell: boolean): Moves<Selected> {
  yield* passing(
    (pass) =>
      checkUsable(isTextField(control) ? boxAroundControl(control, pass) : control, pass) ??
      disabledOnly(control, pass),
  );
  filled.forget(control);
  const dropdown = new Dropdown(control);
  const wanted = [...new Set(values)];
  for (const [index, value] of wanted.entries())
    yield* dropdown.choose(value, index === wanted.length - 1 && !isInCell);
  if (isInCell) return dropdown.result;
  yield* dropdown.removeOthers();
  yield* dropdown.list.close();
  yield* dropdown.check();
  return dropdown.result;
}

function disabledOnly(control: Element, pass: Pass): NotYet | undefined {
  const notYet = checkUsable(control, pass);
  return notYet?.notYet === "element_disabled" ? notYet : undefined;
}

function isMarked({ element }: Option): boolean {
  const box = element.querySelector("input[type=checkbox]");
  return element.getAttribute("aria-selected") === "true" || checkedState(box ?? element) === true;
}

class Dropdown {
  readonly list: OpenList;
  readonly #control: Element;
  readonly #name: string;
  readonly #choices: Choice[] = [];
  readonly #before: { own: string[]; near: string[]; tags: string[] };
  #isMultiple = false;

  constructor(control: Element) {
    const pass = new Pass();
    this.#control = control;
    this.#name = roleAndName(control, pass);
    this.list = new OpenList(control);
    this.#before = {
      own: this.#ownTexts(pass),
      near: this.#nearTexts(pass),
      tags: this.#tags(pass).map(({ text }) => text),
    };
  }

  get result(): Selected {
    return {
      selected_values: this.#choices.map(({ value }) => maskText(value)),
      selected_labels: this.#choices.map(({ label }) => maskText(label)),
    };
  }

  async *choose(wanted: string, isLast: boolean): Moves {
    // Some lists leave out what is chosen.
    const tag = this.#tags(new Pass()).find(({ text }) => fold(text) === fold(wanted));
    if (tag) {
      this.#choices.push({
        element: tag.element,
        label: tag.text,
        value: tag.text,
        wanted,
        isPlain: true,
        wasMarked: true,
      });
      return;
    }
    const option = yield* this.list.find(wanted);
    const pass = new Pass();
    if (!option || isDisabledOption(option, pass)) return yield* this.#giveUp(wanted, option);
    const takesSeveral = option.element.closest("[aria-multiselectable]")?.getAttribute("aria-multiselectable");
    if (takesSeveral === "false" && !isLast && this.#choices.length === 0) {
      yield* this.list.close();
      throw new TabreinError(
        "invalid_params",
        `${this.#name} takes exactly one value`,
        "nothing was chosen; give one --value",
      );
    }
    const toggles =
      takesSeveral === "true" || matches(option.element, "[role=menuitemcheckbox],:has(input[type=checkbox])");
    // The ticks of a menu have nothing to do with each other.
    this.#isMultiple ||= toggles && !matches(option.element, "[role^=menuitem]");
    const label = textsIn(option.element, pass).find(({ text }) => fold(text) === fold(wanted))?.text ?? option.label;
    const wasMarked = isMarked(option);
    const opensMore = !isLast && matches(option.element, "[aria-haspopup]:not([aria-haspopup=false])");
    this.#choices.push({ ...option, label, wanted, value: valueOfOption(option) ?? label, wasMarked, opensMore });
    if (isLast) routine.assume(this.result);
    if (toggles && wasMarked) return;
    yield click((now) => this.list.match(wanted, now)?.element ?? this.#gone(wanted));
    await reaction();
  }

  /** As with a native select, the values that were given are then all that is chosen. */
  async *removeOthers(): Moves {
    const isWanted = (text: string): boolean =>
      this.#choices.some(({ label, wanted }) => hasEntry(text, label) || hasEntry(text, wanted));
    const isOther = (option: Option): boolean =>
      isMarked(option) &&
      !this.#choices.some(({ element, label }) => element === option.element || hasEntry(option.label, label));
    const options = (pass: Pass): Option[] => (this.list.isOpen(pass) ? this.list.popups.options(pass) : []);
    const findOption = (label: string, pass: Pass): Element | NotYet =>
      options(pass).find((each) => each.label === label)?.element ?? this.#gone(label);
    for (const { label } of this.#isMultiple ? options(new Pass()).filter(isOther) : []) {
      yield click((pass) => findOption(label, pass));
      await reaction();
    }
    // A tag that stays although the choice is shown belongs to a control that takes several.
    const showsChoice = this.#choices.every((choice) =>
      this.#tags(new Pass()).some(({ text }) => hasEntry(text, choice.label)),
    );
    for (const text of showsChoice ? this.#before.tags.filter((each) => !isWanted(each)) : []) {
      const tag = (pass: Pass): Tag | undefined => this.#tags(pass).find((each) => each.text === text);
      if (!tag(new Pass())) continue;
      yield click((pass) => tag(pass)?.remover ?? this.#gone(text));
      if (!(await until(SHOWING_MS, (pass) => !tag(pass))))
        throw this.#rejection(`still has ${quote(maskText(text), 60)} too`);
    }
  }

  async *check(): Moves {
    const missing = (pass: Pass): Choice[] =>
      this.#choices.filter((choice) => !choice.opensMore && !this.#shows(choice, pass));
    const isDone = (pass: Pass): boolean => !this.#control.isConnected || missing(pass).length === 0;
    if (!isDone(new Pass())) yield* answer(SAVING_MS);
    await until(SHOWING_MS, isDone);
    const pass = new Pass();
    const [choice] = missing(pass);
    if (this.#choices.length === 0 && this.#before.tags.length === 0)
      throw new TabreinError("invalid_params", `${this.#name} has no tags to remove`, "give a --value");
    if (!choice) return;
    if (!this.#control.isConnected)
      return routine.note("the control went away with the choice, so it could not be checked");
    const fresh = this.#ownTexts(pass).filter((text) => !this.#before.own.includes(text));
    const isAnotherOption = fresh.some((text) => this.list.seen.has(text));
    const isAsBefore = fresh.length === 0;
    if (!isAnotherOption && (!isAsBefore || choice.wasMarked))
      return routine.note(`the control shows ${this.#shown(pass)}, and not the option's own words`);
    if (isAsBefore && matches(choice.element, "[role=menuitem]"))
      return routine.note("the item was clicked; this menu shows no choice that could be checked");
    if (isAsBefore && (yield* this.#areMarkedInList(missing(pass)))) return;
    throw this.#rejection(`did not take ${quote(maskText(choice.label), 60)}`);
  }

  /** For a control that shows its choice only in its list. */
  async *#areMarkedInList(choices: Choice[]): Moves<boolean> {
    // Where a field has the focus, the mark is that of the highlighted option.
    if (isTextField(this.#control)) return false;
    let areMarked = true;
    for (const { wanted } of choices) {
      const option = yield* this.list.find(wanted);
      areMarked &&= option !== undefined && isMarked(option);
    }
    yield* this.list.close();
    return areMarked;
  }

  #shows(choice: Choice, pass: Pass): boolean {
    const { element, label, wanted } = choice;
    const isInOwnList = contains(this.#control, element) && matches(this.#control, "[role=listbox]");
    const hasIt = (text: string): boolean => hasEntry(text, label) || hasEntry(text, wanted);
    if (isInOwnList || (!this.list.isFloating(pass) && this.list.isOpen(pass) && !isTextField(this.#control))) {
      const now = element.isConnected ? choice : this.list.match(wanted, pass);
      if (now && isMarked(now)) return true;
      if (isInOwnList && this.list.isOpen(pass)) return false;
    }
    const count = (texts: string[]): number => texts.filter(hasIt).length;
    return this.#ownTexts(pass).some(hasIt) || count(this.#nearTexts(pass)) > count(this.#before.near);
  }

  #ownTexts(pass: Pass): string[] {
    const control = this.#control;
    const field = isTextField(control)
      ? control
      : control.querySelector<HTMLInputElement>("input:not([type=hidden],[type=checkbox])");
    const popups = this.list.popups.shown(pass);
    const texts = textsIn(boxAroundControl(control, pass), pass, popups).map(({ text }) => text);
    return [...texts, ...(field?.value && !popups.some((popup) => contains(popup, field)) ? [field.value] : [])];
  }

  /** A control may list its values beside or below itself. */
  #nearTexts(pass: Pass): string[] {
    const wrapper = wrappersOf(this.#control, pass).slice(0, 4).at(-1);
    return wrapper ? textsIn(wrapper, pass, this.list.popups.shown(pass)).map(({ text }) => text) : [];
  }

  #tags(pass: Pass): Tag[] {
    return tagsIn(boxAroundControl(this.#control, pass), this.#control, this.list.popups.shown(pass), pass);
  }

  #shown(pass: Pass): string {
    return quote(maskText(this.#ownTexts(pass).join(", ")), 120);
  }

  #rejection(problem: string): TabreinError {
    const pass = new Pass();
    return new TabreinError(
      "value_rejected",
      `${this.#name} ${problem}; it shows ${this.#shown(pass)}`,
      "the page refused or changed the choice; a snapshot may show why",
      { actual: this.#ownTexts(pass).map(maskText) },
    );
  }

  #gone(label: string): NotYet {
    return {
      notYet: "locator_not_found",
      message: `${quote(label, 60)} has left ${this.#name}`,
      hint: "the list may have changed",
    };
  }

  /** Leaves the control as it was. */
  async *#giveUp(wanted: string, disabled: Option | undefined): Moves<never> {
    const { list } = this;
    const labels = [...list.seen].filter((label) => label !== disabled?.label);
    yield* list.close();
    const { field, before = "" } = list.searched ?? {};
    if (field === this.#control && field.value === wanted && before !== wanted) {
      yield* enterText(field, before, false, false);
      yield byScript(field, () => field.blur());
    }
    const done =
      this.#choices.length > 0 ? `${listLabels(this.result.selected_labels, "")} was chosen` : "nothing was chosen";
    if (disabled)
      throw new TabreinError(
        "value_rejected",
        `the option ${quote(wanted, 60)} is disabled`,
        `${done}; it also has ${listLabels(labels, "")}`,
        {
          reason: "element_disabled",
        },
      );
    const instead = field ? "if it takes new entries, `fill` it and press Enter" : "click it, and take a snapshot";
    throw new TabreinError(
      "not_found",
      `${this.#name} ${labels.length > 0 || field ? "has no option" : "opened no list with"} ${quote(wanted, 60)}`,
      `${done}; ${labels.length > 0 ? `it has ${listLabels(labels, wanted)}` : instead}`,
      { reason: "locator_not_found" },
    );
  }
}
