import { TabreinError } from "#protocol/errors.ts";
import type { InputOutcome } from "../../common/input.ts";
import type { NotYet, PageValue } from "../../common/page-api.ts";
import { faceOf } from "../aria/face.ts";
import { isControl } from "../aria/roles.ts";
import { isDisabled, isReadOnly, isTextField } from "../aria/states.ts";
import { nextFrame } from "../dom/changes.ts";
import { frameOwnerOf, isFrame } from "../dom/frames.ts";
import { hiddenByAncestors } from "../dom/hidden-by.ts";
import { boxOf, type Pass, styleOf } from "../dom/pass.ts";
import { closest, contains, elementAt, enclosing, focusedElement } from "../dom/tree.ts";
import { blockerOf, isRendered } from "../dom/visibility.ts";
import { work } from "../dom/work.ts";
import { layerAround } from "../structure/layers.ts";
import { refs } from "../targets/refs/ref-table.ts";
import { action } from "./action.ts";
import { fieldAt } from "./field.ts";
import { KeyGuard } from "./guard.ts";
import { disabled, isPicker, notVisible, obscured, readOnly, roleAndName } from "./not-yet.ts";

/** The checks that come before all keyboard input and all changes to a field: rendered, not blocked and enabled. */
export function checkUsable(element: Element, pass: Pass): NotYet | undefined {
  if (!isRendered(element, pass) && !faceOf(element, pass)) return notVisible(element, pass);
  const blocker = blockerOf(element, pass);
  if (blocker) return obscured(element, blocker, pass);
  return isDisabled(element) ? disabled(element, pass) : undefined;
}

/**
 * Rejects a field that can be focused but that no person could use: a hidden honeypot for bots, or one behind a
 * dialog's backdrop.
 */
export function checkReachable(field: Element, pass: Pass): NotYet | undefined {
  const { x, y, width, height, right } = boxOf(faceOf(field, pass) ?? field, pass);
  // Only inputs are checked, because rich-text editors hide the textarea that receives their keys.
  const hiddenReason =
    field instanceof HTMLInputElement && !faceOf(field, pass) ? hiddenByAncestors(field, pass) : undefined;
  if ((hiddenReason === "collapsed" && height > 1) || (hiddenReason !== undefined && right + scrollX < 0))
    return notVisible(field, pass);
  const clamp = (value: number, size: number): number => Math.min(Math.max(value, 1), size - 20);
  const hit = elementAt(clamp(x + width / 2, innerWidth), clamp(y + height / 2, innerHeight));
  const layer = layerAround(hit, pass);
  if (!hit || !layer || contains(layer, field) || styleOf(layer, pass).pointerEvents === "none") return undefined;
  // A field outside the viewport cannot be hit-tested, and may be in a panel above the layer.
  const isInView = y >= 0 && y + height / 2 < innerHeight - 20 && x >= 0 && x + width / 2 < innerWidth - 20;
  const mayBeAbove = (outer: Element): boolean => styleOf(outer, pass).position === "fixed";
  if (!isInView && (closest(field, mayBeAbove) || Number(styleOf(layer, pass).zIndex) <= 0)) return undefined;
  // An open list of suggestions has a backdrop too, and its field keeps the focus.
  return contains(field, focusedElement()) && field.hasAttribute("aria-expanded")
    ? undefined
    : obscured(field, hit, pass);
}

/** Some fields are read-only until they get the focus, to keep the browser from filling them. */
export function checkEditable(element: Element, pass: Pass): NotYet | undefined {
  const mayBeUnlocked = isReadOnly(element) && isTextField(element) && !isPicker(element, pass);
  if (mayBeUnlocked && element !== focusedElement()) element.focus({ preventScroll: true });
  return isReadOnly(element) ? readOnly(element, pass) : undefined;
}

const isPage = (element: Element): boolean => element === document.body || element === document.documentElement;

/** Focuses the element, and starts checking that the keys that follow reach it. */
export function takeFocus(element: Element, mustKeepFocus: boolean, pass: Pass): NotYet | undefined {
  const isUnchanged = refs.pin(element, pass);
  const accepts = (focused: Element | null): boolean =>
    contains(element, focused) ||
    (focused instanceof HTMLElement && focused.isContentEditable && contains(focused, element));
  action.begin(element);
  if (!accepts(focusedElement()) && (element instanceof HTMLElement || element instanceof SVGElement)) element.focus();
  // Keys go to the tab's focused frame. An element can be its document's `activeElement` while another frame has the
  // focus.
  if (!document.hasFocus()) window.focus();
  if (!accepts(focusedElement()) && !isPage(element)) {
    return {
      notYet: "element_not_focusable",
      message: `${roleAndName(element, pass)} does not take the focus`,
      hint: "name a field or a button, or click it and press the key without a target",
    };
  }
  action.arm(new KeyGuard({ accepts, isUnchanged, hasMovedFrom: () => false }, mustKeepFocus));
  return undefined;
}

export function focus(target: Element, typing: boolean, pass: Pass): NotYet | null {
  const element =
    (typing && !target.hasAttribute("tabindex") ? fieldAt(target, pass) : undefined) ??
    enclosing(target, "label")?.control ??
    (target.hasAttribute("tabindex") ? target : (closest(target, isControl) ?? target));
  const notYet =
    (isPage(element) ? undefined : checkUsable(element, pass)) ?? (typing ? checkEditable(element, pass) : undefined);
  if (notYet) return notYet;
  const hadFocus = contains(element, focusedElement());
  const refused = takeFocus(element, false, pass);
  if (!refused && !hadFocus && typing) moveCaretToEnd(element);
  return refused ?? null;
}

/** Many fields are saved only when they lose the focus. */
export function leaveField(): InputOutcome | null {
  const field = focusedElement();
  if (!(field instanceof HTMLElement) || field !== action.editedField) return null;
  work.resume();
  action.begin(undefined);
  field.blur();
  return action.finish();
}

export function moveCaretToEnd(element: Element): void {
  if (isTextField(element)) {
    element.select();
    // `setSelectionRange` throws on e-mail and number fields.
    getSelection()?.modify("move", "forward", "documentboundary");
  } else if (element instanceof HTMLElement && element.isContentEditable) {
    getSelection()?.selectAllChildren(element);
    getSelection()?.collapseToEnd();
  }
}

/** A box for one character of a code moves the focus on, perhaps a little later. */
export async function readyForKey(character: string | undefined): Promise<PageValue<"readyForKey">> {
  const isFull = (field: Element | null): boolean =>
    field instanceof HTMLInputElement &&
    field.maxLength > 0 &&
    field.value.length >= field.maxLength &&
    field.selectionStart === field.selectionEnd;
  const mayMoveOn = (field: Element | null): boolean =>
    isFull(field) ||
    (field instanceof HTMLInputElement && field.value !== "" && (field.size === 1 || field.offsetWidth < 60));
  const field = focusedElement();
  const takesRoom = character !== undefined && !/[\t\n]/.test(character);
  if (takesRoom && mayMoveOn(field)) {
    await nextFrame();
    await work.reflexes();
    for (let frames = 0; frames < 10 && isFull(focusedElement()); frames++) await nextFrame();
  }
  const focused = focusedElement();
  // On its way into another site's frame, the focus is nowhere for a moment.
  const isOnItsWay = action.lastKey === "Tab" && (focused === null || isPage(focused));
  if (isFrame(focused) || isOnItsWay || !document.hasFocus()) return "left";
  return takesRoom && isFull(focused) ? "full" : "ready";
}

export function aimAtFocus(typing: boolean, pass: Pass): PageValue<"aimAtFocus"> {
  const element = focusedElement();
  if (isFrame(element)) return { owner: frameOwnerOf(element) };
  const isNothingFocused = element === null || (isPage(element) && !document.body?.isContentEditable);
  if (typing && (isNothingFocused || isReadOnly(element))) {
    const why = isNothingFocused
      ? "no field has the focus"
      : `${roleAndName(element, pass)} has the focus, and is read-only`;
    throw new TabreinError(
      "invalid_params",
      `${why}, so the text would go nowhere`,
      "give `type` a target, or use `press` for a page's shortcuts",
    );
  }
  action.begin(isNothingFocused ? undefined : element);
  action.arm(
    new KeyGuard(
      {
        accepts: (focused) => isNothingFocused || focused === element,
        isUnchanged: () => true,
        hasMovedFrom: () => false,
      },
      false,
    ),
  );
  return { element: isNothingFocused ? null : refs.summarize(element, pass) };
}
