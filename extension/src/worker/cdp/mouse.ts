import type { Protocol } from "devtools-protocol";
import { TIMES } from "#protocol/times.ts";
import type { Point } from "../../common/input.ts";
import type { Modifier } from "../../common/keys.ts";
import type { Progress } from "../base/progress.ts";
import type { CdpParams, TabDebugger } from "./debugger.ts";
import { wasDetached } from "./errors.ts";
import { modifierBits } from "./keyboard.ts";
import type { Painter } from "./painter.ts";

type MouseEvent = CdpParams<"Input.dispatchMouseEvent">;

export interface ClickOptions {
  button: "left" | "middle" | "right";
  count: number;
  modifiers: Modifier[];
}

/** The browser lets a person drop nothing that comes from another site's frame. */
export type Destination = Point & { isInOtherSite?: boolean };

const NOTCH = 120;

const BUTTON_BITS = { left: 1, right: 2, middle: 4 };
const LEFT_DOWN = { button: "left", buttons: 1, force: 0.5 } as const;

/** Sortable lists follow the pointer on a timer, and ignore it while their items slide. */
const DRAG_STEPS = 10;
const DRAG_RESTS = 3;

/** The trusted pointer. Points are CSS pixels in the main frame's viewport. */
export class Mouse {
  readonly #cdp: TabDebugger;
  readonly #painter: Painter;
  #dragData: Protocol.Input.DragData | undefined;

  constructor(cdp: TabDebugger, painter: Painter) {
    this.#cdp = cdp;
    this.#painter = painter;
    cdp.on("Input.dragIntercepted", ({ data }) => {
      this.#dragData = data;
    });
  }

  async move({ x, y }: Point, progress: Progress, modifiers: Modifier[] = []): Promise<void> {
    this.#painter.wake();
    await this.#send({ type: "mouseMoved", x, y, modifiers: modifierBits(modifiers) }, progress);
  }

  /** In notches, since some pages count those and not the pixels. */
  async wheel({ x, y }: Point, by: Point, progress: Progress): Promise<void> {
    const notches = Math.ceil(Math.hypot(by.x, by.y) / NOTCH);
    const notch: MouseEvent = { type: "mouseWheel", x, y, deltaX: by.x / notches, deltaY: by.y / notches };
    await Promise.all([
      this.move({ x, y }, progress),
      ...Array.from({ length: notches }, () => this.#send(notch, progress)),
    ]);
  }

  /**
   * Pipelined: a move that is awaited by itself costs a whole frame. `whilePressed` runs before the first release, which
   * is sent even if it fails.
   */
  async click(
    { x, y }: Point,
    { button, count, modifiers }: ClickOptions,
    progress: Progress,
    whilePressed?: () => Promise<void>,
  ): Promise<void> {
    const at = { x, y, modifiers: modifierBits(modifiers) };
    const events: MouseEvent[] = [{ type: "mouseMoved", ...at }];
    for (let clickCount = 1; clickCount <= count; clickCount++) {
      events.push(
        { type: "mousePressed", ...at, button, buttons: BUTTON_BITS[button], clickCount, force: 0.5 },
        { type: "mouseReleased", ...at, button, buttons: 0, clickCount },
      );
    }
    const sendAll = (some: MouseEvent[]): Promise<unknown> =>
      Promise.all(some.map((event) => this.#send(event, progress)));
    if (!whilePressed) return void (await sendAll(events));
    // Another extension's frame may get the debugger detached in between. The release then attaches it again.
    let detached: unknown;
    const keepDetached = (error: unknown): void => {
      if (!wasDetached(error)) throw error;
      detached = error;
    };
    try {
      await sendAll(events.slice(0, 2)).catch(keepDetached);
      await whilePressed();
      await sendAll(events.slice(2)).catch((error) => {
        keepDetached(error);
        return sendAll(events.slice(2, 3));
      });
    } catch (error) {
      const released = this.#cdp.post("Input.dispatchMouseEvent", events[2] as MouseEvent);
      await Promise.allSettled([Promise.race([released, progress.sleep(TIMES.brief)])]);
      throw error;
    }
    if (detached) throw detached;
  }

  /** Presses at `from`, and if `destination` then gives a point, drags there. Tells whether the browser's own drag and drop took over. */
  async drag(from: Point, destination: () => Promise<Destination | undefined>, progress: Progress): Promise<boolean> {
    const cdp = this.#cdp;
    let at = from;
    let entered = false;
    const moveTo = async (point: Point): Promise<void> => {
      at = point;
      const data = this.#dragData;
      if (!data) return this.#send({ type: "mouseMoved", ...at, ...LEFT_DOWN }, progress);
      if (!entered) await cdp.send("Input.dispatchDragEvent", { type: "dragEnter", ...at, data }, progress);
      entered = true;
      await cdp.send("Input.dispatchDragEvent", { type: "dragOver", ...at, data }, progress);
      await progress.sleep(16);
    };
    this.#dragData = undefined;
    await cdp.send("Input.setInterceptDrags", { enabled: true }, progress);
    try {
      await Promise.all([
        this.move(from, progress),
        this.#send({ type: "mousePressed", ...from, ...LEFT_DOWN, clickCount: 1 }, progress),
      ]);
      const to = await destination();
      if (!to) return false;
      for (let step = 1; step <= DRAG_STEPS; step++)
        await moveTo({
          x: from.x + ((to.x - from.x) * step) / DRAG_STEPS,
          y: from.y + ((to.y - from.y) * step) / DRAG_STEPS,
        });
      for (let rests = 0; rests < DRAG_RESTS; rests++) {
        await progress.sleep(TIMES.reflex / DRAG_RESTS);
        await moveTo({ x: to.x, y: to.y });
      }
      if (!this.#dragData || to.isInOtherSite) return entered;
      await cdp.send("Input.dispatchDragEvent", { type: "drop", ...at, data: this.#dragData }, progress);
      this.#dragData = undefined;
      return entered;
    } finally {
      const data = this.#dragData;
      await Promise.race([
        Promise.allSettled([
          // The frame that a drag began in takes no input until it is told of the end.
          data && cdp.post("Input.dispatchDragEvent", { type: "dragCancel", ...from, data }),
          cdp.post("Input.dispatchMouseEvent", {
            type: "mouseReleased",
            ...at,
            button: "left",
            buttons: 0,
            clickCount: 1,
          }),
          cdp.post("Input.setInterceptDrags", { enabled: false }),
        ]),
        progress.sleep(TIMES.brief).catch(() => {}),
      ]);
    }
  }

  async #send(event: MouseEvent, progress: Progress): Promise<void> {
    await this.#cdp.send("Input.dispatchMouseEvent", event, progress);
  }
}
