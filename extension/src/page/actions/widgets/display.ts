/** What a dropdown's control shows of its choice, now and before the routine began. */
import { boxAroundControl, hasEntry, type Tag, tagsIn, textsIn, wrappersOf } from "../../aria/control-box.ts";
import { isTextField } from "../../aria/states.ts";
import { Pass } from "../../dom/pass.ts";
import { contains } from "../../dom/tree.ts";
import { hiddenSelectOf } from "./hidden-select.ts";
import type { Popups } from "./popups.ts";

export class Display {
  readonly before: { own: string[]; near: string[]; tags: string[] };
  readonly hiddenSelect: HTMLSelectElement | undefined;
  readonly #control: Element;
  readonly #popups: Popups;

  constructor(control: Element, popups: Popups) {
    const pass = new Pass();
    [this.#control, this.#popups] = [control, popups];
    this.hiddenSelect = hiddenSelectOf(control, pass);
    this.before = { own: this.texts(pass), near: this.#nearTexts(pass), tags: this.tags(pass).map(({ text }) => text) };
  }

  texts(pass: Pass): string[] {
    const control = this.#control;
    const field = isTextField(control)
      ? control
      : control.querySelector<HTMLInputElement>("input:not([type=hidden],[type=checkbox])");
    const popups = this.#popups.shown(pass);
    const texts = textsIn(boxAroundControl(control, pass), pass, popups).map(({ text }) => text);
    return [...texts, ...(field?.value && !popups.some((popup) => contains(popup, field)) ? [field.value] : [])];
  }

  tags(pass: Pass): Tag[] {
    return tagsIn(boxAroundControl(this.#control, pass), this.#control, this.#popups.shown(pass), pass);
  }

  /** The labels that the hidden select has chosen, if it takes several. */
  get chosenInSelect(): string[] {
    return this.hiddenSelect?.multiple ? [...this.hiddenSelect.selectedOptions].map(({ label }) => label) : [];
  }

  /** A control may list its values beside or below itself, where only a new text counts. */
  has(labels: string[], pass: Pass): boolean {
    const count = (texts: string[]): number =>
      texts.filter((text) => labels.some((label) => hasEntry(text, label))).length;
    return count(this.texts(pass)) > 0 || count(this.#nearTexts(pass)) > count(this.before.near);
  }

  had(label: string): boolean {
    return this.before.own.some((text) => hasEntry(text, label));
  }

  #nearTexts(pass: Pass): string[] {
    const wrapper = wrappersOf(this.#control, pass).slice(0, 4).at(-1);
    return wrapper ? textsIn(wrapper, pass, this.#popups.shown(pass)).map(({ text }) => text) : [];
  }
}
