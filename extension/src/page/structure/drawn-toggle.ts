/** Switches and boxes that declare no state, and show it by where their knob is or by being filled. */
import { CONTROL_SELECTOR, roleOf } from "../aria/roles.ts";
import { checkedState } from "../aria/states.ts";
import { backgroundAlpha, isFilled } from "../dom/colour.ts";
import { boxOf, type Pass, perPass, styleOf } from "../dom/pass.ts";
import { childrenOf } from "../dom/tree.ts";
import { isVisibleToUser } from "../dom/visibility.ts";
import { peersOf } from "./rows.ts";

/** Class names are only hints: one of these counts where the paint agrees. */
export const CHOSEN_CLASS = /(?<![a-z]|\b(?:not|no|non|un)-)(?:active|checked|chosen|current|on|selected)(?![a-z])/i;

const MAX_PARTS = 6;

/** Whether a checkbox or switch is on: as it declares, or else as it is drawn. */
export function toggleState(element: Element, pass: Pass): boolean | "mixed" | undefined {
  return checkedState(element) ?? drawnToggleState(element, pass);
}

export const drawnToggleState = perPass((control: Element, pass): boolean | undefined => {
  if (!/^(?:generic|button|listitem|none)$/.test(roleOf(control)) || control.matches("input,[aria-pressed]"))
    return undefined;
  const parts = partsOf(control);
  if (parts.length > MAX_PARTS || control.querySelector(CONTROL_SELECTOR)) return undefined;
  const track = parts.find((part) => isTrack(part, pass));
  if (track) return isKnobAtEnd(track, pass);
  const box = markBoxOf(control, pass);
  if (!box) return undefined;
  if (isHollow(box, pass)) return false;
  // A filled square alone may be a swatch of colour.
  const hasHollowPeer = peersOf(control, pass).some((peer) => {
    const other = markBoxOf(peer, pass);
    return other !== undefined && isHollow(other, pass);
  });
  const isHinted = [control, box].some((part) => CHOSEN_CLASS.test(part.getAttribute("class") ?? ""));
  return hasHollowPeer || (isHinted && hasBorder(box, pass)) || undefined;
});

/** The control and the first elements in it. */
function partsOf(control: Element): Element[] {
  const parts = [control];
  for (const part of parts) {
    if (parts.length > MAX_PARTS) break;
    if (!(part instanceof SVGElement)) parts.push(...childrenOf(part).filter((child) => child instanceof Element));
  }
  return parts;
}

function isTrack(part: Element, pass: Pass): boolean {
  const { width, height } = boxOf(part, pass);
  if (height < 10 || height > 40 || width < height * 1.4 || width > height * 3 || /\S{4}/.test(part.textContent))
    return false;
  const style = styleOf(part, pass);
  return (
    Number.parseFloat(style.borderTopLeftRadius) >= height / 4 && (backgroundAlpha(style) > 0 || hasBorder(part, pass))
  );
}

function isKnobAtEnd(track: Element, pass: Pass): boolean | undefined {
  const offset = afterTransitions(track, () => {
    const { left, width, height } = track.getBoundingClientRect();
    const isKnob = (style: CSSStyleDeclaration): boolean => {
      const [wide, high] = [Number.parseFloat(style.width), Number.parseFloat(style.height)];
      return Math.abs(wide - high) < 3 && high > height * 0.5 && high < height * 1.6 && backgroundAlpha(style) > 0;
    };
    const knob = partsOf(track).find((part) => part !== track && isKnob(styleOf(part, pass)));
    if (knob) return knob.getBoundingClientRect().left + knob.getBoundingClientRect().width / 2 - left - width / 2;
    const drawn = ["::before", "::after"]
      .map((pseudo) => getComputedStyle(track, pseudo))
      .find((style) => style.content !== "none" && isKnob(style));
    if (!drawn) return 0;
    const shifts = [drawn.left, drawn.marginLeft, drawn.translate].map((length) => Number.parseFloat(length) || 0);
    const start = shifts.reduce((sum, shift) => sum + shift, new DOMMatrix(drawn.transform).e);
    return start + Number.parseFloat(drawn.width) / 2 - width / 2;
  });
  return Math.abs(offset) < 2 ? undefined : offset > 0 === (styleOf(track, pass).direction === "ltr");
}

/** Measures what an element is about to look like. Its transitions are put back before the page could notice. */
function afterTransitions<Result>(element: Element, measure: () => Result): Result {
  const running = element.getAnimations({ subtree: true }).filter((each) => each instanceof CSSTransition);
  const times = running.map(({ currentTime }) => currentTime);
  for (const each of running) each.currentTime = Number(each.effect?.getComputedTiming().endTime) - 1;
  const result = measure();
  for (const [index, each] of running.entries()) each.currentTime = times[index] ?? 0;
  return result;
}

/** The small square or circle that a control is, or that it has beside its words. */
function markBoxOf(control: Element, pass: Pass): Element | undefined {
  return partsOf(control).find((part) => {
    const { width, height } = boxOf(part, pass);
    const isSmallSquare = height >= 10 && height <= 28 && Math.abs(width - height) < 2;
    const isIconButton = part === control && roleOf(control) === "button" && !/check|radio/i.test(control.className);
    return (
      isSmallSquare &&
      !isIconButton &&
      part instanceof HTMLElement &&
      !/[^\s✓✔]/.test(part.textContent) &&
      (hasBorder(part, pass) || isFilled(part, pass))
    );
  });
}

function hasBorder(part: Element, pass: Pass): boolean {
  const { borderTopWidth, borderLeftWidth, borderTopColor } = styleOf(part, pass);
  return (
    Number.parseFloat(borderTopWidth) > 0 && borderLeftWidth === borderTopWidth && !/^rgba.*, 0\)$/.test(borderTopColor)
  );
}

function isHollow(box: Element, pass: Pass): boolean {
  const hasMark =
    childrenOf(box).some((child) =>
      child instanceof Element ? isVisibleToUser(child, pass) : child instanceof Text && /\S/.test(child.data),
    ) ||
    ["::before", "::after"].some((pseudo) => {
      const { content, display, opacity, transform } = getComputedStyle(box, pseudo);
      return content !== "none" && display !== "none" && opacity !== "0" && !transform.startsWith("matrix(0, 0");
    });
  return !hasMark && !isFilled(box, pass) && !box.hasAttribute("style");
}
