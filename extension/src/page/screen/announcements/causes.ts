/**
 * A page that draws itself anew on every change draws its toast anew too. In the document that looks the same as the
 * toast of a second action, so the two are told apart by what the actions have in common.
 */
import { CONTROL_SELECTOR } from "../../aria/roles.ts";
import { matches } from "../../dom/tree.ts";

/** A timer that is set this shortly before a change belongs to it. */
const SAME_TASK_MS = 200;

const MAX_TIMERS = 20;

/** What brought a message. */
export interface Cause {
  /** The kind and the words of the control that was pressed last. */
  control: string;
  pressedAt: number;
  /** The delays of the long timers that the page set with it. One of them takes a toast away again. */
  delays: number[];
}

export class Causes {
  #press = { control: "", pressedAt: 0 };
  #timers: { delay: number; at: number }[] = [];

  onPress(event: Event): void {
    if (event instanceof KeyboardEvent && event.key !== "Enter") return;
    const path = event.composedPath().filter((target) => target instanceof Element);
    const pressed = path.find((element) => matches(element, CONTROL_SELECTOR)) ?? path[0];
    if (!pressed) return;
    // A form is sent by its button or by Enter in any of its fields.
    const sendsForm = event instanceof KeyboardEvent || matches(pressed, "button:not([type=button]),[type=submit]");
    const form = sendsForm ? path.find((element) => element instanceof HTMLFormElement) : undefined;
    const words = form ? form.getAttribute("action") : (pressed.ariaLabel ?? pressed.textContent.slice(0, 80));
    this.#press = { control: `${(form ?? pressed).localName} ${words}`, pressedAt: Date.now() };
  }

  onTimer(delay: unknown): void {
    if (typeof delay === "number") this.#timers = [...this.#timers.slice(1 - MAX_TIMERS), { delay, at: Date.now() }];
  }

  /** The cause of the changes that began at that time. A timer belongs to one change only. */
  take(changedAt: number): Cause {
    const timers = this.#timers.splice(0).filter(({ at }) => at >= changedAt - SAME_TASK_MS);
    return { ...this.#press, delays: timers.map(({ delay }) => delay) };
  }
}

/**
 * Whether the page has done again what it did for a message: started its timer, or, if it had none, answered the same
 * control or written the message and nothing else.
 */
export function isRepeated(first: Cause, now: Cause, isAlone: boolean): boolean {
  if (first.delays.length > 0) return first.delays.every((delay) => now.delays.includes(delay));
  return isAlone || (now.pressedAt > first.pressedAt && now.control === first.control);
}
