import { TabreinError } from "#protocol/errors.ts";
import type { NotYet, PageValue } from "../../common/page-api.ts";
import { isControl } from "../aria/roles.ts";
import { isDisabled, isReadOnly, isTextField } from "../aria/states.ts";
import { boxOf, type Pass, styleOf } from "../dom/pass.ts";
import { closest, contains, elementAt, focusedElement } from "../dom/tree.ts";
import { blockerOf, hiddenByAncestors, isRendered } from "../dom/visibility.ts";
import { frameOwnerOf, isFrame } from "../locate/frames.ts";
import { refs } from "../refs/ref-table.ts";
import { action } from "./action.ts";
import { KeyGuard } from "./guard.ts";
import { called, disabled, notVisible, obscured } from "./not-yet.ts";

/** The checks that every use of the keyboard and of a field starts with. */
export function checkUsable(element: Element, pass: Pass): NotYet | undefined {
  if (!isRendered(element, pass)) return notVisible(element, pass);
  const blocker = blockerOf(element, pass);
  if (blocker) return obscured(element, blocker, pass);
  return isDisabled(element) ? disabled(element, pass) : undefined;
}

/** A field takes the focus where no person could use it: put away as a trap for robots, or behind a dialog's backdrop. */
export function checkReachable(field: Element, pass: Pass): NotYet | undefined {
  const { x, y, width, height, right } = boxOf(field, pass);
  // Editors keep the text area that takes their keys out of sight.
  const veil = field instanceof HTMLInputElement ? hiddenByAncestors(field, pass) : undefined;
  if ((veil === "collapsed" && height > 1) || (veil !== undefined && right + scrollX < 0))
    return notVisible(field, pass);
  const within = (value: number, size: number): number => Math.min(Math.max(value, 1), size - 20);
  const hit = elementAt(within(x + width / 2, innerWidth), within(y + height / 2, innerHeight));
  const layer = closest(hit, (outer) => {
    const box = boxOf(outer, pass);
    return styleOf(outer, pass).position === "fixed" && box.width > innerWidth * 0.9 && box.height > innerHeight * 0.9;
  });
  if (!hit || !layer || contains(layer, field) || styleOf(layer, pass).pointerEvents === "none") return undefined;
  // Out of view, a field may as well be in a panel above the layer.
  const isInView = y >= 0 && y + height / 2 < innerHeight - 20 && x >= 0 && x + width / 2 < innerWidth - 20;
  const mayBeAbove = (outer: Element): boolean => styleOf(outer, pass).position === "fixed";
  if (!isInView && (closest(field, mayBeAbove) || Number(styleOf(layer, pass).zIndex) <= 0)) return undefined;
  // An open list of suggestions has a backdrop too, and its field keeps the focus.
  return contains(field, focusedElement()) && field.hasAttribute("aria-expanded")
    ? undefined
    : obscured(field, hit, pass);
}

export function readOnly(element: Element, pass: Pass): NotYet {
  return {
    notYet: "element_not_editable",
    message: `${called(element, pass)} is read-only`,
    hint: "the page may fill it through a picker or an Edit button; take a snapshot",
  };
}

const isPage = (element: Element): boolean => element === document.body || element === document.documentElement;

/** Gives the element the focus, and guards the keys that follow. */
export function takeFocus(element: Element, toTheEnd: boolean, pass: Pass): NotYet | undefined {
  const holds = refs.pin(element, pass);
  const accepts = (focused: Element | null): boolean =>
    contains(element, focused) ||
    (focused instanceof HTMLElement && focused.isContentEditable && contains(focused, element));
  action.begin(element);
  if (!accepts(focusedElement()) && (element instanceof HTMLElement || element instanceof SVGElement)) element.focus();
  // Keys go to the tab's focused frame, which an element that is active in its own document need not be in.
  if (!document.hasFocus()) window.focus();
  if (!accepts(focusedElement()) && !isPage(element)) {
    return {
      notYet: "element_not_focusable",
      message: `${called(element, pass)} does not take the focus`,
      hint: "name a field or a button, or click it and press the key without a target",
    };
  }
  action.arm(new KeyGuard({ accepts, holds, hasMovedFrom: () => false }, toTheEnd));
  return undefined;
}

export function focus(target: Element, typing: boolean, pass: Pass): NotYet | null {
  const element =
    target.closest("label")?.control ??
    (target.hasAttribute("tabindex") ? target : (closest(target, isControl) ?? target));
  const notYet =
    (isPage(element) ? undefined : checkUsable(element, pass)) ??
    (typing && isReadOnly(element) ? readOnly(element, pass) : undefined);
  if (notYet) return notYet;
  const hadFocus = contains(element, focusedElement());
  const refused = takeFocus(element, false, pass);
  if (!refused && !hadFocus && typing) moveCaretToEnd(element);
  return refused ?? null;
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

export function aimAtFocus(typing: boolean, pass: Pass): PageValue<"aimAtFocus"> {
  const element = focusedElement();
  if (isFrame(element)) return { owner: frameOwnerOf(element) };
  const nothingHasIt = element === null || (isPage(element) && !document.body?.isContentEditable);
  if (typing && (nothingHasIt || isReadOnly(element))) {
    const why = nothingHasIt ? "no field has the focus" : `${called(element, pass)} has the focus, and is read-only`;
    throw new TabreinError(
      "invalid_params",
      `${why}, so the text would go nowhere`,
      "give `type` a target, or use `press` for a page's shortcuts",
    );
  }
  action.begin(nothingHasIt ? undefined : element);
  action.arm(
    new KeyGuard(
      { accepts: (focused) => nothingHasIt || focused === element, holds: () => true, hasMovedFrom: () => false },
      false,
    ),
  );
  return { element: nothingHasIt ? null : refs.summarize(element, pass) };
}
