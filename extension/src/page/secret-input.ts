import type { PageMessage } from "../common/page-api.ts";
import { isSecretField } from "./aria/secrets.ts";
import { isTextField, rawValue } from "./aria/states.ts";
import { Pass } from "./dom/pass.ts";
import { focusedElement } from "./dom/tree.ts";

const takesOneCharacter = (element: Element | null): boolean =>
  element instanceof HTMLInputElement && element.maxLength === 1;

/** Tells the worker what goes into secret fields, from any command and from the person, so that it can mask that. */
export function watchSecretInput(post: (message: PageMessage) => void, signal: AbortSignal): void {
  /** What has been typed so far of one secret. */
  let typed = "";

  function onInput(event: Event): void {
    const [first] = event.composedPath();
    // An event's path ends at a closed shadow root.
    const field = first instanceof Element && isTextField(first) ? first : focusedElement();
    const pass = new Pass();
    if (!event.isTrusted || !field || !isSecretField(field, pass)) return;
    const data = event instanceof InputEvent ? (event.data ?? "") : "";
    // A page may cancel the input and set the value itself, so the text counts before it arrives, and the value after.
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
  // What may have been sent stays a secret, whatever is typed after it.
  const endSecret = (event: Event): void => {
    if (event instanceof KeyboardEvent ? event.key === "Enter" : !takesOneCharacter(focusedElement())) typed = "";
  };
  for (const type of ["keydown", "focusin"]) addEventListener(type, endSecret, { capture: true, signal });
}
