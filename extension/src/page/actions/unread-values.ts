/**
 * Fields that have got a text which the page has not read. Once such a field is gone, the app cannot have that text. This
 * is the page script's side of `main-world/value-reads.ts`. A page can forge its events, which at worst gives a wrong note.
 */

import { isTextField } from "../aria/states.ts";
import { mainWorld } from "../dom/main-world.ts";
import { type Pass, queryAll } from "../dom/pass.ts";
import { shownText } from "../dom/text.ts";
import { closest, enclosing } from "../dom/tree.ts";
import { isCancel } from "../structure/dismissers.ts";

interface Unread {
  field: Element;
  name: string;
  text: string;
}

const MAX_FIELDS = 30;

class UnreadValues {
  readonly #byId = new Map<unknown, Unread>();
  #asked: Unread | undefined;

  listen(signal: AbortSignal): void {
    mainWorld.on("value-watched", signal, (_, id) => {
      if (this.#asked && this.#byId.size < MAX_FIELDS) this.#byId.set(id, this.#asked);
    });
    mainWorld.on("value-used", signal, (_, id) => this.#byId.delete(id));
    addEventListener(
      "formdata",
      ({ target }) => this.#forget(({ field }) => (field as HTMLInputElement).form === target),
      { capture: true, signal },
    );
    // What is cancelled is meant to be dropped.
    addEventListener("keydown", ({ key }) => key === "Escape" && this.clear(), { capture: true, signal });
    addEventListener("click", ({ target }) => target instanceof Element && closest(target, isCancel) && this.clear(), {
      capture: true,
      signal,
    });
  }

  /** Call when the field has the focus, and its input is about to arrive. */
  watch(field: Element, name: string, text: string): void {
    const known = this.#byId.values().find((each) => each.field === field);
    if (known) known.text = text;
    // No event tells that a form in a shadow root is read.
    if (known || (enclosing(field, "form") && field.getRootNode() !== document)) return;
    this.#asked = { field, name, text };
    mainWorld.send("value-watch");
    this.#asked = undefined;
  }

  get isWatching(): boolean {
    return this.#byId.size > 0;
  }

  /** A note on each that is gone. A page may also copy a field, or take its text from the events, and then still shows it. */
  takeNotes(pass: Pass): string[] {
    const gone = [...this.#byId.values()].filter(({ field }) => !field.isConnected);
    this.#forget((each) => gone.includes(each));
    const isHeld = ({ field: { localName }, text }: Unread): boolean =>
      queryAll(localName, pass).some((other) => isTextField(other) && other.value === text) ||
      shownText(document.body, pass).includes(text);
    return gone
      .filter((each) => each.text !== "" && !isHeld(each))
      .map(
        ({ name }) =>
          `the page has dropped ${name} without ever reading it. Unless a Save was left out, it ignores that field, also for a person`,
      );
  }

  clear(): void {
    this.#byId.clear();
  }

  #forget(test: (unread: Unread) => boolean): void {
    for (const [id, unread] of this.#byId) if (test(unread)) this.#byId.delete(id);
  }
}

export const unreadValues = new UnreadValues();
