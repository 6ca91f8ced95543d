/** A control that is itself hidden, or a mere dot, may have a face: the element that is drawn for it. */
import { hiddenBy, hiddenByAncestors } from "../dom/hidden-by.ts";
import { boxOf, type Pass, perPass, styleOf } from "../dom/pass.ts";
import { closest, matches, parentOf } from "../dom/tree.ts";
import { isVisibleToUser } from "../dom/visibility.ts";
import { CONTROL_SELECTOR } from "./roles.ts";

const KEY_CATCHERS = ":is(textarea,[role=textbox]:not(input)):not([aria-hidden=true])";
const DRAWN_INPUTS = "input:is([type=checkbox],[type=radio],[type=range]):not([aria-hidden=true])";
const SEGMENTS = "[role=spinbutton]:not(input)";

/** The controls that may have a face, apart from those of editors. */
export const FACED_SELECTOR = `${DRAWN_INPUTS},${SEGMENTS}`;

export const faceOf = perPass((control: Element, pass): Element | undefined => {
  if (!matches(control, `${KEY_CATCHERS},${FACED_SELECTOR}`) || !control.checkVisibility({ visibilityProperty: true }))
    return undefined;
  return matches(control, KEY_CATCHERS) || !isVisibleToUser(control, pass) ? faceAround(control, pass) : undefined;
});

const faceAround = perPass((control: Element, pass): Element | undefined => {
  if (matches(control, KEY_CATCHERS)) return editorAround(control, pass);
  return matches(control, SEGMENTS) ? fieldAround(control, pass) : wrapperOf(control, pass);
});

/** A box, thumb or switch is drawn by a wrapper that holds nothing else. */
function wrapperOf(input: Element, pass: Pass): Element | undefined {
  const parent = input.parentElement;
  // The input may have a hiding box of its own.
  const wrapper =
    parent && boxOf(parent, pass).width <= 1 && parent.childNodes.length === 1 ? parent.parentElement : parent;
  const isFace =
    wrapper?.textContent.trim() === "" &&
    wrapper.querySelectorAll(CONTROL_SELECTOR).length === 1 &&
    isVisibleToUser(wrapper, pass) &&
    boxOf(wrapper, pass).height < MAX_FIELD_HEIGHT;
  return isFace ? wrapper : undefined;
}

const MAX_FIELD_HEIGHT = 100;

/** The segments of an empty date are transparent until their field has the focus. */
function fieldAround(segment: Element, pass: Pass): Element | undefined {
  const field = closest(segment, (outer) => hiddenByAncestors(outer, pass) !== "transparent");
  return field && field !== segment && isVisibleToUser(field, pass) && boxOf(field, pass).height < MAX_FIELD_HEIGHT
    ? field
    : undefined;
}

const MAX_CARET_WIDTH = 20;
const MAX_EDITOR_DEPTH = 3;

/** A code editor or a terminal takes keys in a field at its caret, and draws the text itself. */
function editorAround(field: Element, pass: Pass): Element | undefined {
  const isAtCaret = (part: Element | null): boolean =>
    part !== null && (boxOf(part, pass).width < MAX_CARET_WIDTH || hiddenBy(part, pass) !== undefined);
  const drawsNothing = !matches(field, "textarea,[contenteditable]") && !field.hasChildNodes();
  if (!drawsNothing && !isAtCaret(field) && !isAtCaret(parentOf(field))) return undefined;
  let editor = parentOf(field);
  for (let depth = 0; editor && depth < MAX_EDITOR_DEPTH; depth++, editor = parentOf(editor)) {
    const { width, height } = boxOf(editor, pass);
    if (width < MAX_CARET_WIDTH || height < 10) continue;
    if (!isVisibleToUser(editor, pass) || matches(editor, "body,form")) return undefined;
    // A field that is hidden to catch bots has no drawing beside it.
    const draws = (part: Element): boolean =>
      part !== field && boxOf(part, pass).width > width / 2 && (part.localName === "canvas" || isMonospace(part, pass));
    return editor.querySelectorAll("div,pre,canvas").values().some(draws) ? editor : undefined;
  }
  return undefined;
}

export function isMonospace(element: Element, pass: Pass): boolean {
  return /mono|courier|consol/i.test(styleOf(element, pass).fontFamily);
}

/** The fields of the editors in a document or shadow root, by their faces. */
export const editorsIn = perPass((root: Node, pass): Map<Element | undefined, Element> => {
  const fields = [...(root as ParentNode).querySelectorAll(KEY_CATCHERS)];
  return new Map(fields.reverse().map((field) => [faceOf(field, pass), field]));
});
