/**
 * Fields whose text the agent has replaced, and which the page has not read since. If such a field is drawn anew with its
 * earlier text, the app never had the new one. This is the page script's side of `main-world/value-reads.ts`. A page can forge
 * its events, which at worst gives a wrong note.
 */

import { quote } from "#protocol/text.ts";
import { isTextField, type TextField } from "../aria/states.ts";
import { mainWorld } from "../dom/main-world.ts";
import { Pass, queryAll } from "../dom/pass.ts";
import { closest } from "../dom/tree.ts";
import { isVisibleToUser } from "../dom/visibility.ts";
import { isCancel } from "../structure/buttons.ts";
import { labelOf, textBeside } from "../structure/labels.ts";
import { roleAndName } from "./not-yet.ts";

interface Unread {
  field: TextField;
  name: string;
  before: string;
}

const MAX_FIELDS = 30;

function describe(field: Element, pass: Pass): string {
  const near = labelOf(field, pass) ? "" : textBeside(field, pass);
  return roleAndName(field, pass) + (near && ` near ${quote(near, 60)}`);
}

class UnreadValues {
  readonly #byId = new Map<unknown, Unread>();
  /** A field's first input tells what it held. */
  #seen = new WeakSet<Element>();
  #asked: Unread | undefined;

  listen(signal: AbortSignal): void {
    const options = { capture: true, signal };
    mainWorld.on("value-watched", signal, (_, id) => {
      if (this.#asked && this.#byId.size < MAX_FIELDS) this.#byId.set(id, this.#asked);
    });
    mainWorld.on("value-used", signal, (_, id) => this.#byId.delete(id));
    addEventListener("formdata", ({ target }) => this.#forget(({ field }) => field.form === target), options);
    // What is cancelled is meant to be dropped.
    addEventListener("keydown", ({ key }) => key === "Escape" && this.clear(), options);
    addEventListener(
      "click",
      ({ target }) => target instanceof Element && closest(target, isCancel) && this.clear(),
      options,
    );
  }

  /** Call when the field has the focus, and its input is about to arrive. */
  watch(field: TextField): void {
    if (this.#seen.has(field)) return;
    this.#seen.add(field);
    // An empty field comes back for the next entry. No event tells that a form in a shadow root is read.
    if (field.value === "" || (field.form && field.getRootNode() !== document)) return;
    this.#asked = { field, name: describe(field, new Pass()), before: field.value };
    mainWorld.send("value-watch");
    this.#asked = undefined;
  }

  get isWatching(): boolean {
    return this.#byId.size > 0;
  }

  takeNotes(pass: Pass): string[] {
    const isBack = ({ field, name, before }: Unread): boolean =>
      !field.isConnected &&
      field.value !== before &&
      queryAll(field.localName, pass).some(
        (other) =>
          isTextField(other) &&
          other.value === before &&
          isVisibleToUser(other, pass) &&
          describe(other, pass) === name,
      );
    const lost = [...this.#byId.values()].filter(isBack);
    this.#forget((each) => lost.includes(each));
    return lost.map(
      ({ name }) =>
        `${name} is back at its earlier value, and the page never read yours. Unless a Save was left out, it ignores that field, also for a person`,
    );
  }

  clear(): void {
    this.#byId.clear();
    this.#seen = new WeakSet();
  }

  #forget(test: (unread: Unread) => boolean): void {
    for (const [id, unread] of this.#byId) if (test(unread)) this.#byId.delete(id);
  }
}

export const unreadValues = new UnreadValues();
