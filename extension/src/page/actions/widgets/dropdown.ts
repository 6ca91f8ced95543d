/** Chooses in a dropdown or a list that the page draws itself, and checks what its control then shows. */

import { TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import type { NotYet } from "../../../common/page-api.ts";
import type { Choice, Selected } from "../../../common/routine.ts";
import { boxAroundControl, hasEntry, type Tag, textsIn } from "../../aria/control-box.ts";
import { roleOf } from "../../aria/roles.ts";
import { maskText } from "../../aria/secrets.ts";
import { isEditable, isTextField } from "../../aria/states.ts";
import { Pass } from "../../dom/pass.ts";
import { fold } from "../../dom/text.ts";
import { closest, contains, matches } from "../../dom/tree.ts";
import { checkUsable } from "../focus.ts";
import { awaited, byScript, click, passing, press, reaction, until } from "../moves.ts";
import { roleAndName } from "../not-yet.ts";
import { type Reading, readBack } from "../read-back.ts";
import { type Moves, routine } from "../routine.ts";
import { Display } from "./display.ts";
import { optionsMeant } from "./native-select.ts";
import { OpenList } from "./open-list.ts";
import { fullLabelFor, hasOnlyTick, isDisabledOption, isMarked, listLabels, valueOfOption } from "./options.ts";
import type { Option } from "./popups.ts";
import { enterText } from "./text-field.ts";

interface Chosen {
  /** Missing for a value that the control had, and that was not looked for in the list. */
  option?: Option;
  wanted: string;
  label: string;
  value: string;
  /** The list had it marked before the click. */
  wasMarked: boolean;
  /** It only leads to further options. */
  opensMore?: boolean;
}

export async function* chooseInDropdown(control: Element, { values, by }: Choice, isInCell: boolean): Moves<Selected> {
  yield* passing(
    (pass) =>
      checkUsable(isTextField(control) ? boxAroundControl(control, pass) : control, pass) ??
      disabledOnly(control, pass),
  );
  const dropdown = new Dropdown(control, by);
  if (isInCell) readBack.cancel();
  else dropdown.expect();
  const wanted = [...new Set(values)];
  try {
    for (const [index, value] of wanted.entries())
      yield* dropdown.choose(value, index === wanted.length - 1 && !isInCell);
    if (isInCell) return dropdown.result;
    yield* dropdown.removeOthers();
    yield* dropdown.list.close();
    yield* dropdown.check();
    return dropdown.result;
  } catch (error) {
    // A list that stays open would cover the page. The agent needs it only to pick between equal labels.
    if (!routine.signal.aborted && (error as TabreinError).code !== "ambiguous_target") yield* dropdown.list.close();
    throw error;
  }
}

function disabledOnly(control: Element, pass: Pass): NotYet | undefined {
  const notYet = checkUsable(control, pass);
  return notYet?.notYet === "element_disabled" ? notYet : undefined;
}

const shownOf = (texts: string[]): string => quote(maskText(texts.join(", ")), 120);

class Dropdown {
  readonly list: OpenList;
  readonly #control: Element;
  readonly #display: Display;
  readonly #name: string;
  readonly #by: Choice["by"];
  readonly #choices: Chosen[] = [];
  /** What the field holds was typed, and is no choice yet. */
  readonly #isTyped: boolean;
  #isMultiple: boolean;
  /** For a control that does not show the option's words: what its list has told, and what it showed then. */
  #examined: { texts: string; reading: Reading } | undefined;

  constructor(control: Element, by: Choice["by"]) {
    this.#by = by;
    this.#control = control;
    this.#name = roleAndName(control, new Pass());
    this.list = new OpenList(control);
    this.#display = new Display(control, this.list.popups);
    this.#isTyped = readBack.isBeingFilled(control);
    this.#isMultiple = this.#display.hiddenSelect?.multiple === true;
  }

  get result(): Selected {
    return {
      selected_values: this.#choices.map(({ value }) => maskText(value)),
      selected_labels: this.#choices.map(({ label }) => maskText(label)),
    };
  }

  async *choose(given: string, isLast: boolean): Moves {
    const native = [...(this.#display.hiddenSelect?.options ?? [])];
    const { label: wanted = given, value } = optionsMeant(native, given, this.#by)[0] ?? {};
    // Some lists leave out what is chosen.
    const held = this.#held(new Pass()).find((text) => fold(text) === fold(wanted));
    if (held !== undefined) {
      this.#choices.push({ label: held, value: value ?? held, wanted, wasMarked: true });
      return;
    }
    const option = yield* this.list.find(wanted);
    const full = option ? undefined : fullLabelFor(wanted, this.list.seen);
    if (full !== undefined) return yield* this.choose(full, isLast);
    const pass = new Pass();
    if (!option || isDisabledOption(option, pass)) return yield* this.#giveUp(wanted, option);
    const takesSeveral = closest(option.element, (outer) => outer.ariaMultiSelectable !== null)?.ariaMultiSelectable;
    if (takesSeveral === "false" && !isLast && this.#choices.length === 0)
      throw new TabreinError(
        "invalid_params",
        `${this.#name} takes exactly one value`,
        "nothing was chosen; give one --value",
      );
    const toggles =
      takesSeveral === "true" || matches(option.element, "[role=menuitemcheckbox],:has(input[type=checkbox])");
    // The ticks of a menu have nothing to do with each other.
    this.#isMultiple ||= toggles && !matches(option.element, "[role^=menuitem]");
    const label = textsIn(option.element, pass).find(({ text }) => fold(text) === fold(wanted))?.text ?? option.label;
    const wasMarked = isMarked(option);
    const opensMore = !isLast && matches(option.element, "[aria-haspopup]:not([aria-haspopup=false])");
    this.#choices.push({ option, label, wanted, value: value ?? valueOfOption(option) ?? label, wasMarked, opensMore });
    if (isLast) routine.assume(this.result);
    // A click on what is chosen may take it back.
    if (!opensMore && this.#isChosen(option, label, toggles, pass)) return;
    yield* this.#click(wanted);
  }

  /** As with a native select, the values that were given are then all that is chosen. */
  async *removeOthers(): Moves {
    if (this.#choices.some(({ opensMore }) => opensMore)) return;
    if (this.#isMultiple && this.list.searched && this.#held(new Pass()).length === 0) yield* this.list.showAll();
    for (const label of this.#others(new Pass())) {
      const isGone = (pass: Pass): boolean => !this.#others(pass).includes(label);
      const tag = (pass: Pass): Tag | undefined => this.#display.tags(pass).find(({ text }) => text === label);
      if (this.#markedLabels(new Pass()).includes(label)) yield* this.#click(label);
      else if (tag(new Pass())) yield click((pass) => tag(pass)?.remover ?? this.#gone(label));
      else if (yield* this.list.find(label)) yield* this.#click(label);
      // Not every list takes a value back when its option is clicked again.
      if (!(await until(isGone))) yield* this.#eraseUntil(isGone);
      if (!(await until(isGone))) throw this.#rejection(`still has ${quote(maskText(label), 60)} too`);
    }
  }

  expect(): void {
    readBack.expect(this.#control, {
      kind: "choice",
      isOwnElement: true,
      mayAct: true,
      read: (now, pass) => this.#read(now, pass),
    });
  }

  #missing(pass: Pass): Chosen[] {
    return this.#choices.filter((choice) => !choice.opensMore && !this.#shows(choice, pass));
  }

  #read(now: Element, pass: Pass): Reading {
    if (now !== this.#control) {
      const texts = new Display(now, this.list.popups).before.own;
      const lost = this.#choices.find(
        ({ label, opensMore }) => !opensMore && !texts.some((text) => hasEntry(text, label)),
      );
      if (!lost) return {};
      const isAsBefore =
        texts.join() === this.#display.before.own.join() && texts.some((text) => this.list.seen.has(text));
      return isAsBefore
        ? { refusal: this.#notTaken(lost, texts) }
        : { doubt: "the control was drawn anew, without the option's words" };
    }
    const [choice] = this.#missing(pass);
    if (!choice) return {};
    const texts = this.#display.texts(pass);
    return this.#examined?.texts === texts.join() ? this.#examined.reading : { refusal: this.#notTaken(choice, texts) };
  }

  /** A control that does not show the choice may have it all the same, which only further moves can tell. */
  async *check(): Moves {
    if (this.#choices.length === 0 && !this.#isMultiple && this.#display.before.tags.length === 0)
      throw new TabreinError("invalid_params", `${this.#name} has no tags to remove`, "give a --value");
    if (yield* awaited((pass) => !this.#control.isConnected || this.#missing(pass).length === 0)) return;
    const reading = yield* this.#examine(this.#missing(new Pass()));
    this.#examined = { texts: this.#display.texts(new Pass()).join(), reading };
  }

  async *#examine(missing: Chosen[]): Moves<Reading> {
    const [pass, choice] = [new Pass(), missing[0] as Chosen];
    const texts = this.#display.texts(pass);
    const refusal = this.#notTaken(choice, texts);
    const fresh = texts.filter((text) => !this.#display.before.own.includes(text));
    const isAnotherOption = fresh.some((text) => this.list.seen.has(text)) && !this.#isMultiple;
    const isAsBefore = fresh.length === 0;
    if (isAnotherOption || this.#display.had(choice.label)) return { refusal };
    const isCommand = !this.list.isFloating(pass) && this.list.isOpen(pass) && isTextField(this.#control);
    if (isAsBefore && (isCommand || this.#isInMenu(choice, pass)))
      return { doubt: "the item was clicked; this list shows no choice that could be checked" };
    if ((isAsBefore || this.#isMultiple) && (yield* this.#areMarkedInList(missing))) return {};
    const isReset = isAsBefore && !texts.some((text) => this.list.seen.has(text));
    if (this.#isMultiple || (isAsBefore && !choice.wasMarked)) return { refusal, isReset };
    return { doubt: `the control shows ${shownOf(texts)}, and not the option's own words` };
  }

  /** A menu's items are commands. So are plain buttons under a control that is only an icon, as in a toolbar. */
  #isInMenu({ option }: Chosen, pass: Pass): boolean {
    if (!option) return false;
    const isIcon = roleOf(this.#control) === "button" && textsIn(this.#control, pass).length === 0;
    const isButton = closest(option.element, (outer) => /^(?:button|link)$/.test(roleOf(outer))) !== undefined;
    return option.element.role === "menuitem" || (isIcon && isButton);
  }

  async *#click(label: string): Moves {
    yield click((pass) => this.list.match(label, pass)?.element ?? this.#gone(label));
    await reaction();
    this.#markedLabels(new Pass());
  }

  /** Backspace in the empty field takes the last value away, so those that were wanted are chosen again. */
  async *#eraseUntil(isGone: (pass: Pass) => boolean): Moves {
    const field = this.#control.querySelector("input") ?? this.#control;
    if (!isTextField(field) || !isEditable(field)) return;
    if (field.value !== "") yield* enterText(field, "", false, false);
    for (let left = this.#held(new Pass()).length; left > 0 && !isGone(new Pass()); left--) {
      yield press(field, ["Backspace"]);
      await reaction();
    }
    for (const choice of this.#choices)
      if (!this.#shows(choice, new Pass()) && (yield* this.list.find(choice.wanted))) yield* this.#click(choice.wanted);
  }

  /** The values that the control has as tags, or in its hidden select. */
  #held(pass: Pass): string[] {
    return [...new Set([...this.#display.chosenInSelect, ...this.#display.tags(pass).map(({ text }) => text)])];
  }

  /** Some lists mark the option under the pointer as they do a chosen one, so a lone mark needs a second sign. */
  #isChosen(option: Option, label: string, toggles: boolean, pass: Pass): boolean {
    if (!isMarked(option) || this.#display.hiddenSelect?.multiple) return false;
    if (toggles || this.#markedLabels(pass).length > 1) return true;
    const isHighlighted = this.#control.ariaActiveDescendantElement === option.element;
    return this.#display.had(label) && !this.#isTyped && !(isHighlighted && isEditable(this.#control));
  }

  /** Two marks at once show that the list takes several, whatever it declares. */
  #markedLabels(pass: Pass): string[] {
    const options = this.list.isOpen(pass) && !this.#display.hiddenSelect ? this.list.popups.options(pass) : [];
    const marked = options.filter((option) => isMarked(option) && !matches(option.element, "[role^=menuitem]"));
    this.#isMultiple ||= marked.some(
      ({ element }, at) => at > 0 && element.parentElement === marked[at - 1]?.element.parentElement,
    );
    return marked.map(({ label }) => label);
  }

  /** What is chosen and was not asked for. */
  #others(pass: Pass): string[] {
    const display = this.#display;
    const isWanted = (text: string): boolean =>
      this.#choices.some(({ label, wanted, option }) =>
        [label, wanted, option?.label ?? label].some((each) => hasEntry(text, each)),
      );
    const marked = this.#markedLabels(pass);
    const stillShown = [...this.list.everMarked].filter((label) => display.had(label) && display.has([label], pass));
    // A tag that stays although the choice is shown belongs to a control that takes several.
    const tags = display.tags(pass).map(({ text }) => text);
    const takesTags = this.#choices.every(({ label }) => tags.some((text) => hasEntry(text, label)));
    const others = [
      ...(this.#isMultiple && !display.hiddenSelect ? [...marked, ...stillShown] : []),
      ...(takesTags ? tags.filter((text) => display.before.tags.includes(text)) : []),
      ...display.chosenInSelect,
    ];
    return [...new Set(others)].filter((text) => !isWanted(text));
  }

  /** For a control that shows its choice only in its list. */
  async *#areMarkedInList(choices: Chosen[]): Moves<boolean> {
    // Where a field has the focus, a lone mark is that of the highlighted option.
    if (isTextField(this.#control) && !this.#isMultiple) return false;
    let areMarked = true;
    for (const { wanted } of choices) {
      const option = yield* this.list.find(wanted);
      areMarked &&=
        option !== undefined && (isMarked(option) || hasOnlyTick(option, this.list.popups.options(new Pass())));
    }
    yield* this.list.close();
    return areMarked;
  }

  #shows({ option, label, wanted }: Chosen, pass: Pass): boolean {
    const control = this.#control;
    if (this.#display.hiddenSelect?.multiple) return this.#display.chosenInSelect.includes(wanted);
    const isInOwnList = option && contains(control, option.element) && matches(control, "[role=listbox]");
    if (isInOwnList || (!this.list.isFloating(pass) && this.list.isOpen(pass) && !isTextField(control))) {
      const now = option?.element.isConnected ? option : this.list.match(wanted, pass);
      if (now && isMarked(now)) return true;
      if (isInOwnList && this.list.isOpen(pass)) return false;
    }
    return this.#display.has([label, wanted], pass);
  }

  #notTaken({ label }: Chosen, texts: string[]): TabreinError {
    return this.#rejection(`did not take ${quote(maskText(label), 60)}`, texts);
  }

  #rejection(problem: string, texts: string[] = this.#display.texts(new Pass())): TabreinError {
    return new TabreinError(
      "value_rejected",
      `${this.#name} ${problem}; it shows ${shownOf(texts)}`,
      "the page refused or changed the choice, as it would a person's, so choosing again is of no use; the screen may show why",
      { actual: texts.map(maskText) },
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
    if (field === this.#control && field.value !== before) {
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
