import type { PageMessage } from "../../common/page-messages.ts";
import { overlay } from "./overlay.tsx";

/**
 * Reports each trusted press to the worker, since only the worker knows which ones it sent itself. Mouse moves and
 * scrolling are not reported.
 */
export function watchPresses(post: (message: PageMessage) => void, signal: AbortSignal): void {
  let number = 0;
  const report = (event: PointerEvent | KeyboardEvent): void => {
    if (!event.isTrusted || (event instanceof KeyboardEvent && /^(?:Shift|Control|Alt|AltGraph|Meta)$/.test(event.key)))
      return;
    const onOverlay = overlay.owns(event);
    const press =
      event instanceof KeyboardEvent
        ? ({ kind: "key", code: event.code } as const)
        : ({ kind: "pointer", x: event.clientX, y: event.clientY } as const);
    post({ type: "press", press, number: ++number, onOverlay });
    if (onOverlay) overlay.pressed(number);
  };
  addEventListener("pointerdown", report, { capture: true, signal });
  addEventListener("keydown", report, { capture: true, signal });
}
