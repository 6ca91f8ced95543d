import type { PageMessage } from "../../common/page-messages.ts";
import { isSecretField } from "../aria/secrets.ts";
import { isTextField, rawValue } from "../aria/states.ts";
import { Pass } from "../dom/pass.ts";
import { focusedElement } from "../dom/tree.ts";

const takesOneCharacter = (element: Element | null): boolean =>
  element instanceof HTMLInputElement && element.maxLength === 1;

/**
 * Reports to the worker what is entered into secret fields, by any command or by the person, so that it can mask those
 * values.
 */
export function watchSecretInput(post: (message: PageMessage) => void, signal: AbortSignal): void {
  /** What has been typed so far of one secret. */
  let typed = "";

  function onInput(event: Event): void {
    const [first] = event.composedPath();
    // `composedPath()` does not enter a closed shadow root, so there the focused element is used.
    const field = first instanceof Element && isTextField(first) ? first : focusedElement();
    const pass = new Pass();
    if (!event.isTrusted || !field || !isSecretField(field, pass)) return;
    const data = event instanceof InputEvent ? (event.data ?? "") : "";
    // A page may cancel the input and set the value itself, so both are reported: the inserted text on `beforeinput`,
    // and the field's value afterwards.
    if (event.type === "beforeinput") {
      if (data.length > 1) post({ type: "secret", value: data });
      return;
    }
    const value = takesOneCharacter(field) ? typed + data : (rawValue(field, pass) ?? "");
    if (value === typed) return;
    const isOneKeyLater = value.slice(0, -1) === typed || typed.slice(0, -1) === value;
    post({ type: "secret", value, replaces: isOneKeyLater ? typed : undefined });
    typed = value;
  }

  for (const type of ["beforeinput", "input", "keyup"]) addEventListener(type, onInput, { capture: true, signal });
  // After Enter or a change of focus the value may have been submitted. It stays a secret, and later typing does not
  // replace it.
  const endSecret = (event: Event): void => {
    if (event instanceof KeyboardEvent ? event.key === "Enter" : !takesOneCharacter(focusedElement())) typed = "";
  };
  for (const type of ["keydown", "focusin"]) addEventListener(type, endSecret, { capture: true, signal });
}
