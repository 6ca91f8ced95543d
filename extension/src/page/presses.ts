import type { PageMessage } from "../common/page-api.ts";
import { overlay } from "./overlay/overlay.tsx";

/** Tells the worker of each trusted press, since only it knows which were its own. Moves and scrolls do not count. */
export function watchPresses(post: (message: PageMessage) => void, signal: AbortSignal): void {
  let number = 0;
  const tell = (event: PointerEvent | KeyboardEvent): void => {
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
  addEventListener("pointerdown", tell, { capture: true, signal });
  addEventListener("keydown", tell, { capture: true, signal });
}
