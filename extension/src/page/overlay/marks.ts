import type { Box } from "../../common/page-api.ts";

const BRIEF_MS = 700;

/**
 * Outlines around elements: a brief one around what the agent acts on, and lasting ones around what it asks for help
 * with.
 */
export class Marks {
  readonly #surface: Element;
  readonly #lasting = new Map<Element, HTMLElement>();
  readonly #brief = Object.assign(document.createElement("div"), { className: "mark" });
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(surface: Element) {
    this.#surface = surface;
  }

  brief(element: Element): void {
    placeOver(this.#brief, element.getBoundingClientRect());
    if (!this.#brief.isConnected) this.#surface.prepend(this.#brief);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#brief.remove(), BRIEF_MS);
  }

  lasting(element: Element): void {
    if (this.#lasting.has(element)) return;
    const mark = Object.assign(document.createElement("div"), { className: "mark lasting" });
    this.#lasting.set(element, mark);
    this.#surface.prepend(mark);
    const follow = (): void => {
      placeOver(mark, element.getBoundingClientRect());
      if (mark.isConnected) requestAnimationFrame(follow);
    };
    follow();
  }

  /** Whether a box would hide one of the lasting ones. */
  isUnder({ left, top, right, bottom }: DOMRect): boolean {
    return this.#lasting.keys().some((element) => {
      const box = element.getBoundingClientRect();
      return box.left < right && box.right > left && box.top < bottom && box.bottom > top;
    });
  }

  clear(): void {
    for (const mark of this.#lasting.values()) mark.remove();
    this.#lasting.clear();
  }

  clearBrief(): void {
    this.#brief.remove();
  }
}

/** Without a box, the mark is not shown. */
export function placeOver({ style }: HTMLElement, box: Box | undefined): void {
  const { x = 0, y = 0, width = 0, height = 0 } = box ?? {};
  // The root element's CSS zoom also applies to the top layer, and a measured box already includes it.
  const zoom = document.documentElement.currentCSSZoom ?? 1;
  Object.assign(style, {
    left: `${x / zoom}px`,
    top: `${y / zoom}px`,
    width: `${width / zoom + 6}px`,
    height: `${height / zoom + 6}px`,
    display: width > 0 ? "" : "none",
  });
}
