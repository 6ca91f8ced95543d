import { roleOf } from "../aria/roles.ts";
import { isFilled } from "../dom/colour.ts";
import { type Pass, queryAll } from "../dom/pass.ts";
import { matches } from "../dom/tree.ts";
import { isVisibleToUser } from "../dom/visibility.ts";
import { hasWords, labelOf } from "./labels.ts";
import { isBehindModal } from "./layers.ts";

export const BUTTONS = "button,input:is([type=submit],[type=button]),[role=button]";

/** What a person would take for a button with words, among the elements that pass a quick test. */
export function buttonsWhere(test: (element: Element) => boolean, pass: Pass): Element[] {
  return queryAll(`${BUTTONS},a`, pass).filter(
    (element) =>
      test(element) &&
      (roleOf(element) === "button" || (matches(element, "a") && isFilled(element, pass))) &&
      !matches(element, "[aria-pressed]") &&
      isVisibleToUser(element, pass) &&
      !isBehindModal(element, pass) &&
      hasWords(labelOf(element, pass)),
  );
}

/** It is quick enough to ask of every button. */
export function says(button: Element, words: RegExp): boolean {
  const text = button instanceof HTMLInputElement ? button.value : button.childElementCount < 4 && button.textContent;
  return typeof text === "string" && words.test(text.trim());
}

export const isCancel = (button: Element): boolean => says(button, /^cancel$/i);
