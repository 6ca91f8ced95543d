/** The routines of `paste`, `copy`, and the keys that stand for them. */

import { TabreinError } from "#protocol/errors.ts";
import type { NotYet, PageArgs } from "../../common/page-api.ts";
import type { Clipboard, Turn } from "../../common/routine.ts";
import { compareValues, squeezed } from "../../common/same-value.ts";
import { faceOf } from "../aria/face.ts";
import { isEditingHost } from "../aria/roles.ts";
import { isSecretField, maskText } from "../aria/secrets.ts";
import { isTextField } from "../aria/states.ts";
import { changes } from "../dom/changes.ts";
import { Pass } from "../dom/pass.ts";
import { editorText, shownText } from "../dom/text.ts";
import { contains, focusedElement } from "../dom/tree.ts";
import { labelOf } from "../structure/labels.ts";
import { copySelection, pasteInto } from "./clipboard.ts";
import { fieldAt, heldBy, isKeyCatcher, rejected } from "./field.ts";
import { checkEditable, checkUsable, moveCaretToEnd } from "./focus.ts";
import { byScript, click, drag, passing, reaction } from "./moves.ts";
import { roleAndName } from "./not-yet.ts";
import { type Reading, readBack } from "./read-back.ts";
import { type Moves, routine } from "./routine.ts";
import { takeStagedFiles } from "./upload.ts";
import { isTerminal, wholeText } from "./widgets/editor.ts";

type Pasted = PageArgs<"paste">;

/** Without a target, where the focus is. */
export function paste(target: Element | undefined, args: Pasted, pass: Pass): Promise<Turn<null> | NotYet> {
  const element = target ? (fieldAt(target, pass) ?? target) : (focusedElement() ?? document.documentElement);
  const { text, html, hasFiles } = args;
  const isSecret = isSecretField(element, pass);
  return routine.begin(target && element, pasteMoves(element, args), {
    step: "paste",
    isOptionalTarget: !target,
    typed: {
      param: hasFiles ? "file" : html ? "html" : "text",
      label: hasFiles ? "file" : labelOf(element, pass),
      isEmpty: false,
      value: isSecret || hasFiles ? undefined : (html ?? text),
    },
  });
}

async function* pasteMoves(element: Element, { text: given, html, hasFiles }: Pasted): Moves<null> {
  const text = given ?? textOfHtml(html ?? "");
  const isPage = element === document.body || element === document.documentElement;
  if (!isPage) yield* passing((pass) => checkUsable(element, pass) ?? checkEditable(element, pass));
  let receiver = element;
  if (!isPage && !contains(element, focusedElement())) {
    const takesFocus = element.hasAttribute("tabindex") || isTextField(element) || isEditingHost(element);
    yield takesFocus ? byScript(element, () => focusAtEnd(element)) : click(element);
    await reaction();
    if (!takesFocus) receiver = focusedElement() ?? document.documentElement;
  }
  const isPlainField = isTextField(receiver) && !isKeyCatcher(receiver, new Pass());
  const before = { count: changes.count, value: heldBy(receiver, new Pass()) };
  const pasted = text.replace(/\s+/g, " ").trim();
  let [taker, countAfterInput]: [string, number] = ["", 0];
  const read = (field: Element, pass: Pass): Reading => {
    const now = heldBy(field, pass);
    if (taker === "browser" && !hasFiles && isPlainField)
      return squeezed(now).includes(squeezed(pasted)) || compareValues(pasted, now, "field") !== "different"
        ? {}
        : { refusal: rejected(field, "did not keep what was pasted", "the page changed or cut it", pass) };
    if (pasted !== "" && !hasFiles && squeezed(now).includes(squeezed(pasted))) return {};
    if (taker === "browser" && !hasFiles && isEditingHost(field) && now === before.value)
      return { refusal: rejected(field, "did not keep what was pasted", "try `type`", pass) };
    if (now !== before.value || changes.count > countAfterInput || taker === "browser") return { doubt: "" };
    if (taker === "page" && !isPlainField)
      return { doubt: changes.count > before.count ? "" : "the page took the paste, but shows no change" };
    const message = `${isPage ? "the page" : roleAndName(field, pass)} did not take what was pasted`;
    const hint = hasFiles
      ? "try `upload`"
      : isPlainField
        ? "it refuses pasting; use `fill`"
        : "name a field or an editor";
    return changes.count > before.count
      ? { doubt: "" }
      : { refusal: new TabreinError("value_rejected", message, hint) };
  };
  readBack.expect(receiver, { kind: "other", isOwnElement: true, read });
  routine.assume(null);
  taker = yield* pasteInto(receiver, { text, html }, hasFiles ? takeStagedFiles() : []);
  countAfterInput = changes.count;
  return null;
}

function focusAtEnd(element: Element): void {
  (element as HTMLElement).focus();
  if (!isKeyCatcher(element, new Pass())) moveCaretToEnd(element);
}

/** A parsed document loads and runs nothing. */
function textOfHtml(html: string): string {
  const { body } = new DOMParser().parseFromString(html, "text/html");
  for (const hidden of body.querySelectorAll("script,style")) hidden.remove();
  for (const block of body.querySelectorAll("p,div,li,tr,br,h1,h2,h3,h4,h5,h6,pre")) block.after("\n");
  for (const cell of body.querySelectorAll(":is(td,th):not(:last-child)")) cell.after("\t");
  return body.textContent.trim();
}

/** Without a target, what is selected. */
export function copy(target: Element | undefined, cuts: boolean, pass: Pass): Promise<Turn<Copied> | NotYet> {
  const element = target && (fieldAt(target, pass) ?? target);
  return routine.begin(element, copyMoves(element, cuts));
}

type Copied = Clipboard & { shown: string };

async function* copyMoves(element: Element | undefined, cuts: boolean): Moves<Copied> {
  const { text, html } = element
    ? { text: yield* allText(element), html: undefined }
    : yield* copySelection(cuts ? "cut" : "copy");
  return { text, html, shown: maskText(text) };
}

async function* allText(element: Element): Moves<string> {
  const pass = new Pass();
  yield* passing((now) => checkUsable(element, now));
  if (isSecretField(element, pass))
    throw new TabreinError(
      "permission_denied",
      `${roleAndName(element, pass)} is secret, and is not copied`,
      "ask the person for it",
    );
  const face = faceOf(element, pass);
  if (face && isTerminal(element, pass)) {
    // A terminal knows no key that selects all, and may draw its text as a picture.
    const screen = face.querySelector("canvas") ?? face;
    const { width, height } = screen.getBoundingClientRect();
    yield drag(face, { x: width - 4, y: height - 4 }, { x: 1, y: 1 });
    const { text } = yield* copySelection("copy");
    yield click(face);
    return text.trimEnd();
  }
  if (!isKeyCatcher(element, pass) && !isEditingHost(element))
    return isTextField(element) ? element.value : shownText(element, pass) && editorText(element, pass);
  const drawn = heldBy(element, pass);
  const whole = drawn === "" && isEditingHost(element) ? "" : yield* wholeText(element);
  if (whole === undefined) routine.note("the editor has no Copy of its own, so this is the text that it has drawn");
  return whole ?? drawn;
}
