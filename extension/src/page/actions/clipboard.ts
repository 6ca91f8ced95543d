/** Copy and paste through the page's own events. The system's clipboard is the person's, and is never touched. */

import { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import type { PageMessage } from "../../common/page-messages.ts";
import type { Clipboard } from "../../common/routine.ts";
import { isSecretField, maskText } from "../aria/secrets.ts";
import { isEditable, isTextField } from "../aria/states.ts";
import { mainWorld } from "../dom/main-world.ts";
import { Pass } from "../dom/pass.ts";
import { focusedElement } from "../dom/tree.ts";
import { lazyScript } from "../libraries/registry.ts";
import { action } from "./action.ts";
import { isKeyCatcher } from "./field.ts";
import { takeFocus } from "./focus.ts";
import { byScript, insert, press } from "./moves.ts";
import { roleAndName } from "./not-yet.ts";
import type { Moves } from "./routine.ts";

/** Tells whether the page dealt with it. A terminal only keeps the event to itself. */
function dispatch(type: "copy" | "cut" | "paste", element: Element, clipboardData: DataTransfer): boolean {
  const event = new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true });
  let hasBubbled = false;
  const listening = new AbortController();
  addEventListener(type, () => (hasBubbled = true), { signal: listening.signal });
  element.dispatchEvent(event);
  listening.abort();
  return event.defaultPrevented || (!hasBubbled && isKeyCatcher(element, new Pass()));
}

function insertContent({ text, html }: Clipboard): void {
  if (html) document.execCommand("insertHTML", false, lazyScript("sanitize")(html));
  else document.execCommand("insertText", false, text);
}

/** Offers it to the page, and inserts it as the browser would if the page leaves that to the browser. */
export async function* pasteInto(
  element: Element,
  { text, html }: Clipboard,
  files: File[] = [],
): Moves<"page" | "browser" | "nobody"> {
  const data = new DataTransfer();
  if (text !== "") data.setData("text/plain", text);
  if (html) data.setData("text/html", html);
  for (const file of files) data.items.add(file);
  let [isTaken, isInserted] = [false, false];
  yield (pass) => {
    const refused = takeFocus(element, false, pass);
    if (refused) return refused;
    action.begin(element);
    const offeredTo = focusedElement() ?? element;
    isTaken = dispatch("paste", offeredTo, data);
    // An editor may move the focus to a hidden element for the browser to paste into, and reads that in its next task.
    const bin = focusedElement();
    isInserted = !isTaken && text !== "" && bin !== offeredTo && bin instanceof HTMLElement && bin.isContentEditable;
    if (isInserted) insertContent({ text, html });
    return { kind: "none" };
  };
  if (isTaken) return "page";
  if (isInserted) return "browser";
  const receiver = focusedElement() ?? element;
  if (text === "" || !(isEditable(receiver) || isKeyCatcher(receiver, new Pass()))) return "nobody";
  if (html && receiver instanceof HTMLElement && receiver.isContentEditable)
    yield byScript(receiver, () => insertContent({ text, html }));
  else yield insert(receiver, text, { keyUp: isTextField(receiver) && !isKeyCatcher(receiver, new Pass()) });
  return "browser";
}

/** What is selected, as the page gives it or else as the browser would. */
export async function* copySelection(type: "copy" | "cut"): Moves<Clipboard & { isFromPage: boolean }> {
  const element = focusedElement() ?? document.documentElement;
  const pass = new Pass();
  if (isSecretField(element, pass))
    throw new TabreinError(
      "permission_denied",
      `${roleAndName(element, pass)} is secret, and is not copied`,
      "ask the person for it",
    );
  let copied!: ReturnType<typeof selectionIn>;
  yield byScript(undefined, () => {
    copied = selectionIn(element, type);
  });
  const { isTaken, ...content } = copied;
  if (type === "cut" && !isTaken && content.text !== "" && isEditable(element)) yield press(element, ["Backspace"]);
  return content;
}

function selectionIn(element: Element, type: "copy" | "cut"): Clipboard & { isFromPage: boolean; isTaken: boolean } {
  const data = new DataTransfer();
  const isTaken = dispatch(type, element, data);
  if (data.types.length > 0)
    return {
      text: data.getData("text/plain"),
      html: data.getData("text/html") || undefined,
      isFromPage: true,
      isTaken: true,
    };
  if (!isTextField(element) || element.selectionStart === element.selectionEnd)
    return { text: String(getSelection()), isFromPage: false, isTaken };
  // An editor may put its selection into its hidden field, for the browser to copy.
  const text = element.value.slice(element.selectionStart ?? 0, element.selectionEnd ?? 0);
  return { text, isFromPage: isKeyCatcher(element, new Pass()), isTaken };
}

/** The page script's side of `main-world/clipboard.ts`. */
export function listenForCopies(post: (message: PageMessage) => void, signal: AbortSignal): void {
  const take = (event: Event, { text, html }: Clipboard): void => {
    event.preventDefault();
    if ((text || html) && text.length + (html?.length ?? 0) <= LIMITS.recordBytes)
      post({ type: "copied", content: { text, html }, shown: maskText(text) });
  };
  mainWorld.on("copied", signal, (event, detail) => {
    const [text = "", html] = [JSON.parse(String(detail))].flat().map(String);
    take(event, { text, html: html || undefined });
  });
  mainWorld.on("copy-selection", signal, (event, detail) => {
    const element = focusedElement() ?? document.documentElement;
    take(
      event,
      isSecretField(element, new Pass()) ? { text: "" } : selectionIn(element, detail === "cut" ? "cut" : "copy"),
    );
  });
}
