import type { Point } from "../../../common/input.ts";
import type { Box } from "../../../common/page-api.ts";
import { isControl } from "../../aria/roles.ts";
import { isFrame } from "../../dom/frames.ts";
import { childrenOf, closest, elementAt, focusedElement, parentOf, recheckShadowRoots } from "../../dom/tree.ts";
import type { Layer } from "../../overlay/layer.ts";
import { placeOver } from "../../overlay/marks.ts";
import { overlay } from "../../overlay/overlay.tsx";

/** All that a press or a key brings. Moves are left to the page, so that it shows what it shows on hover. */
const KEPT_FROM_PAGE = [
  ...["pointerdown", "pointerup", "pointercancel", "mousedown", "mouseup", "touchstart", "touchend"],
  ...["click", "dblclick", "auxclick", "contextmenu", "dragstart", "keydown", "keyup", "keypress"],
  ...["beforeinput", "cut", "paste"],
];

/** Their default is what moves the focus, scrolls, or belongs to the browser. */
const isForBrowser = (event: KeyboardEvent): boolean =>
  /^(?:Tab|Page|F\d)/.test(event.key) || event.ctrlKey || event.metaKey || event.altKey;

/** A press that moves further than this draws a region. */
const DRAG_PX = 6;

export interface PickerListener {
  onPick(element: Element, region: Box | undefined): void;
  /** One of the layer's own buttons, or none for Escape. */
  onButton(button: HTMLButtonElement | undefined): void;
}

/** Lets the person choose an element or a region, by pointer or by keys, and keeps that input from the page. */
export class Picker {
  readonly #layer: Layer;
  readonly #listener: PickerListener;
  readonly #outline = Object.assign(document.createElement("div"), { className: "mark picking" });
  #chosen: Element | undefined;
  #hovered: Element | undefined;
  #pressedAt: Point | undefined;
  #region: Box | undefined;

  constructor(layer: Layer, listener: PickerListener, signal: AbortSignal) {
    this.#layer = layer;
    this.#listener = listener;
    recheckShadowRoots();
    layer.surface.append(this.#outline);
    const options = { capture: true, passive: false, signal };
    for (const type of KEPT_FROM_PAGE) addEventListener(type, (event) => this.#onInput(event), options);
    addEventListener("pointermove", (event) => event.isTrusted && this.#onMove(event), options);
    addEventListener("pointerout", ({ relatedTarget }) => relatedTarget || this.#hover(undefined), options);
    addEventListener("focusin", () => this.#choose(focusedElement()), options);
    signal.addEventListener("abort", () => this.#outline.remove());
  }

  draw(): void {
    placeOver(this.#outline, this.#region ?? this.#chosen?.getBoundingClientRect());
  }

  #onInput(event: Event): void {
    if (!event.isTrusted || overlay.owns(event)) return;
    event.stopImmediatePropagation();
    const isOwn = !this.#pressedAt && event.composedPath()[0] === this.#layer.host;
    if (event instanceof KeyboardEvent) {
      if (isForBrowser(event) || (isOwn && event.key !== "Escape")) return;
      event.preventDefault();
      if (event.type === "keydown" && !(event.repeat && event.key === "Enter")) this.#onKey(event.key);
    } else if (event instanceof PointerEvent && event.type.startsWith("pointer")) {
      if (!isOwn) this.#onPointer(event);
    } else if (!event.type.startsWith("touch")) {
      event.preventDefault();
      if (isOwn && event.type === "click") this.#onOwnClick(event as MouseEvent);
    }
  }

  #onOwnClick({ detail, clientX, clientY }: MouseEvent): void {
    const { root } = this.#layer;
    const button = (detail > 0 ? root.elementFromPoint(clientX, clientY) : root.activeElement)?.closest("button");
    if (button) this.#listener.onButton(button);
  }

  #onPointer({ type, button, clientX: x, clientY: y }: PointerEvent): void {
    const [wasPressed, region] = [this.#pressedAt !== undefined, this.#region];
    this.#pressedAt = type === "pointerdown" && button === 0 ? { x, y } : undefined;
    this.#region = undefined;
    if (this.#pressedAt) this.#hover(meantAt(this.#pressedAt));
    if (type !== "pointerup" || !wasPressed) return;
    const element = region ? holderOf(region) : this.#chosen;
    if (element) this.#listener.onPick(element, region);
  }

  #onMove({ clientX: x, clientY: y, pointerId, buttons }: PointerEvent): void {
    const from = buttons === 0 ? undefined : this.#pressedAt;
    if (!from) {
      [this.#pressedAt, this.#region] = [undefined, undefined];
      this.#hover(meantAt({ x, y }));
    } else if (this.#region || Math.hypot(x - from.x, y - from.y) > DRAG_PX) {
      // The drag may pass over a frame.
      this.#outline.setPointerCapture(pointerId);
      const [width, height] = [Math.max(1, Math.abs(x - from.x)), Math.max(1, Math.abs(y - from.y))];
      this.#region = { x: Math.min(x, from.x), y: Math.min(y, from.y), width, height };
    }
  }

  #onKey(key: string): void {
    const from = this.#chosen ?? focusedElement() ?? document.body;
    const parent = parentOf(from);
    const siblings = parent ? shownChildrenOf(parent) : [];
    const moves: Record<string, Element | null | undefined> = {
      ArrowUp: parent,
      ArrowDown: shownChildrenOf(from)[0],
      ArrowLeft: siblings[siblings.indexOf(from) - 1],
      ArrowRight: siblings[siblings.indexOf(from) + 1],
    };
    if (key === "Escape") this.#listener.onButton(undefined);
    else if (key === "Enter") this.#listener.onPick(from, undefined);
    else if (moves[key]) {
      this.#choose(moves[key]);
      if (key !== "ArrowUp") this.#chosen?.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
  }

  /** What the arrow keys have chosen stays while the pointer is on the same element. A frame has a picker of its own. */
  #hover(element: Element | undefined): void {
    if (element === this.#hovered) return;
    this.#hovered = element;
    this.#chosen = isFrame(element ?? null) ? undefined : element;
  }

  #choose(element: Element | null): void {
    if (element && element !== this.#layer.host && element !== document.documentElement) this.#chosen = element;
  }
}

/** The text or the icon in a control stands for the control. */
function meantAt({ x, y }: Point): Element | undefined {
  const element = elementAt(x, y);
  const control = closest(element, isControl);
  return (
    (control && !(control as HTMLElement).isContentEditable ? control : (element?.closest("svg") ?? element)) ??
    undefined
  );
}

/** The smallest element around a region. */
function holderOf({ x, y, width, height }: Box): Element {
  const holds = (element: Element): boolean => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    return left <= x && top <= y && right >= x + width && bottom >= y + height;
  };
  return closest(elementAt(x + width / 2, y + height / 2), holds) ?? document.documentElement;
}

function shownChildrenOf(element: Element): Element[] {
  return childrenOf(element)
    .filter((child) => child instanceof Element)
    .flatMap((child) => (child.checkVisibility() ? [child] : shownChildrenOf(child)));
}
