import { render } from "preact";
import type { Point } from "../../common/input.ts";
import type { PageMessage } from "../../common/page-messages.ts";
import type { OverlayButton, OverlayLayout, OverlayState } from "../../common/ui-messages.ts";
import { keepFocusNear, pathTo } from "../../ui/parts/focus.ts";
import { Layer } from "./layer.ts";
import { Marks } from "./marks.ts";
import { Panel } from "./panel.tsx";

const EVENTS = [
  "pointerdown",
  "pointermove",
  "pointerup",
  "mousedown",
  "mouseup",
  "click",
  "dblclick",
  "contextmenu",
  "keydown",
  "keyup",
  "keypress",
  "focusin",
  "focusout",
];
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-0.25, 0],
  ArrowRight: [0.25, 0],
  ArrowUp: [0, -0.25],
  ArrowDown: [0, 0.25],
};

/**
 * These are used while the agent works, and act as soon as the mouse button goes down. The tab has one pointer, so a
 * click of the agent's before the person's release would cancel the person's click.
 */
const ACTS_ON_PRESS = /^(?:take-over|stop|log)$/;

/** Where the panel goes for a request for help, whose notification comes up in a corner on the right. */
const HELP_PLACES: Point[] = [
  { x: 1, y: 0.6 },
  { x: 0, y: 1 },
  { x: 0, y: 0 },
];

const clamp = (fraction: number): number => Math.min(1, Math.max(0, fraction || 0));

/** What the person sees of Tabrein in a leased tab. Every frame can show marks; the main one has the panel. */
class Overlay {
  #parts: { layer: Layer; marks: Marks; holder: HTMLElement } | undefined;
  #state: OverlayState | undefined;
  #post: (message: PageMessage) => void = () => {};
  #signal = AbortSignal.abort();
  #lastPress: number | undefined;
  #lastButton: string | undefined;
  /** The last mouse press has acted already. Another button may be under the pointer by its release. */
  #hasPressActed = false;
  /** While the panel is being dragged, the pointer's offset inside it. */
  #dragOffset: Point | undefined;
  /** Whether the panel has moved to the opposite edge to be out of the agent's way. */
  #flipped = false;
  #position: Point = { x: 1, y: 1 };

  start(post: (message: PageMessage) => void, signal: AbortSignal): void {
    this.#post = post;
    this.#signal = signal;
    signal.addEventListener("abort", () => {
      this.#parts = undefined;
      this.#state = undefined;
    });
  }

  listen(signal: AbortSignal): void {
    for (const type of EVENTS) addEventListener(type, (event) => this.#onEvent(event), { capture: true, signal });
  }

  show(state: OverlayState): void {
    this.#state = this.#dragOffset && this.#state ? { ...state, layout: this.#state.layout } : state;
    const parts = this.#ensureParts();
    if (!parts) return;
    const focusPath = pathTo(parts.layer.root.activeElement);
    render(<Panel {...this.#state} />, parts.holder);
    keepFocusNear(focusPath);
    this.#place();
  }

  mark(element: Element, lasting: boolean): void {
    this.#ensureParts()?.marks[lasting ? "lasting" : "brief"](element);
  }

  unmark(): void {
    this.#parts?.marks.clear();
  }

  setHidden(hidden: boolean): void {
    this.#parts?.layer.surface.classList.toggle("hidden", hidden);
    this.#parts?.marks.clearBrief();
  }

  owns(event: Event): boolean {
    return this.#parts !== undefined && event.composedPath()[0] === this.#parts.layer.host;
  }

  pressed(number: number): void {
    this.#lastPress = number;
  }

  /** Moves the panel away from a point that the agent is about to use. Returns whether it had to. */
  avoid({ x, y }: Point): boolean {
    const covers = (): boolean => {
      const box = this.#panel?.getBoundingClientRect();
      return box !== undefined && x > box.left - 4 && x < box.right + 4 && y > box.top - 4 && y < box.bottom + 4;
    };
    if (!covers()) return false;
    this.#flipped = !this.#flipped;
    this.#place();
    if (covers()) this.setInert(true);
    return true;
  }

  /** Makes the panel ignore the pointer and the focus, for the length of one action. */
  setInert(inert: boolean): void {
    if (this.#parts && this.#parts.holder.inert !== inert) this.#parts.holder.inert = inert;
  }

  blur(): void {
    const focused = this.#parts?.layer.root.activeElement;
    if (focused instanceof HTMLElement) focused.blur();
  }

  get panelBox(): DOMRect | undefined {
    return this.#panel?.getBoundingClientRect();
  }

  get #panel(): Element | undefined {
    return this.#parts?.holder.firstElementChild ?? undefined;
  }

  #ensureParts(): { layer: Layer; marks: Marks; holder: HTMLElement } | undefined {
    // An SVG or XML document cannot hold it.
    if (this.#parts || this.#signal.aborted || !(document.createElement("div") instanceof HTMLElement))
      return this.#parts;
    const layer = new Layer("tabrein-overlay", this.#signal);
    this.#parts = {
      layer,
      marks: new Marks(layer.surface),
      holder: layer.surface.appendChild(document.createElement("div")),
    };
    return this.#parts;
  }

  /** Where it may be, the best place first. */
  get #places(): Point[] {
    const { x = 1, y = 1, movedDuring } = this.#state?.layout ?? {};
    const help = this.#state?.help;
    return help && help.id !== movedDuring ? HELP_PLACES : [{ x, y: this.#flipped ? Math.round(1 - y) : y }];
  }

  #place(): void {
    const [places, parts] = [this.#places, this.#parts];
    for (const place of places) {
      this.#position = place;
      parts?.holder.style.setProperty("--x", String(place.x));
      parts?.holder.style.setProperty("--y", String(place.y));
      const box = place === places.at(-1) ? undefined : this.panelBox;
      if (!box || !parts?.marks.isUnder(box)) return;
    }
  }

  #changeLayout(layout: Partial<OverlayLayout>, isFinal: boolean): void {
    if (!this.#state) return;
    if (layout.y !== undefined) {
      this.#flipped = false;
      this.#state.layout.movedDuring = this.#state.help?.id;
    }
    this.#state.layout = { ...this.#state.layout, ...layout };
    this.show(this.#state);
    if (isFinal) this.#post({ type: "overlay-layout", layout: this.#state.layout });
  }

  #onEvent(event: Event): void {
    const root = this.#parts?.layer.root;
    if (!root || !event.isTrusted || !(this.#dragOffset || this.owns(event))) return;
    event.stopImmediatePropagation();
    const byPointer = event instanceof MouseEvent && (event.type !== "click" || event.detail > 0);
    const command = (
      byPointer ? root.elementFromPoint(event.clientX, event.clientY) : root.activeElement
    )?.closest<HTMLElement>("[data-do]")?.dataset.do;
    if (
      event instanceof PointerEvent &&
      event.type !== "click" &&
      (this.#dragOffset || (command === "drag" && event.type === "pointerdown"))
    )
      this.#drag(event);
    else if (event instanceof MouseEvent && event.type === "mousedown") {
      // The page's focus stays where the agent left it.
      event.preventDefault();
      this.#hasPressActed = event.button === 0 && ACTS_ON_PRESS.test(command ?? "");
      if (this.#hasPressActed) this.#activate(command, event);
    } else if (
      event instanceof KeyboardEvent &&
      event.type === "keydown" &&
      command === "drag" &&
      ARROWS[event.key] &&
      this.#state
    ) {
      const [across = 0, down = 0] = ARROWS[event.key] ?? [];
      event.preventDefault();
      const { x, y } = this.#position;
      this.#changeLayout({ x: clamp(x + across), y: clamp(y + down) }, true);
    } else if (event instanceof MouseEvent && event.type === "click" && !(byPointer && this.#hasPressActed))
      this.#activate(command, event);
    if (event.type === "click") this.#lastPress = undefined;
  }

  #activate(button: string | undefined, { detail: count }: MouseEvent): void {
    if (!button || button === "drag") return;
    // The second half of a double click on Take over lands on Hand back, which has taken its place.
    if (count > 1 && button !== this.#lastButton) return;
    this.#lastButton = button;
    if (button === "log") this.#changeLayout({ open: !this.#state?.layout.open }, true);
    else this.#post({ type: "overlay-button", button: button as OverlayButton, afterPress: this.#lastPress });
  }

  #drag({ type, clientX, clientY, buttons }: PointerEvent): void {
    const box = this.#panel?.getBoundingClientRect();
    if (!box) return;
    this.#dragOffset ??= { x: clientX - box.x, y: clientY - box.y };
    const isOver = type === "pointerup" || buttons === 0;
    const position = {
      x: clamp((clientX - this.#dragOffset.x - 12) / (innerWidth - box.width - 24)),
      y: clamp((clientY - this.#dragOffset.y - 12) / (innerHeight - box.height - 24)),
    };
    this.#changeLayout(position, isOver);
    if (isOver) this.#dragOffset = undefined;
  }
}

export const overlay = new Overlay();
