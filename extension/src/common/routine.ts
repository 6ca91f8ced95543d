/**
 * A routine is an action that takes several inputs, such as choosing in a dropdown. The page script decides each input
 * from what the page shows, and the worker sends it.
 */
import type { InputOutcome, Point } from "./input.ts";

export type Input =
  | { kind: "click"; point: Point; count: number }
  | { kind: "drag"; point: Point; by: Point }
  | { kind: "wheel"; point: Point; by: Point }
  /** Keys and shortcuts, one after the other. */
  | { kind: "keys"; keys: string[] }
  /**
   * One edit. With `keyUp`, its last key is released afterwards, for a page that listens to nothing else. `firstKey` goes
   * down before it, to learn whether the page handles keys itself.
   */
  | { kind: "insert"; text: string; keyUp?: boolean; firstKey?: string }
  /** Nothing is sent. With `settles`, the worker waits for the work that the routine has started. */
  | { kind: "idle"; settles: boolean }
  /** The page script has done this one itself. */
  | { kind: "none" };

export type Turn<Value> =
  /** `assumed` is the result if the page is replaced from here on. Without it, the work is not done yet. */
  { input: Input; assumed?: Value } | { value: Value; notes: string[]; outcome: InputOutcome };

export interface Filled {
  value_length: number;
  reformatted: boolean;
  value?: string;
  suggestions?: { ref: string; name: string }[];
}

export interface Choice {
  values: string[];
  by?: "label" | "value";
}

export interface Selected {
  selected_values: string[];
  selected_labels: string[];
}

export interface Clipboard {
  text: string;
  html?: string;
}

export interface ScrollOptions {
  direction?: "up" | "down" | "left" | "right" | "top" | "bottom";
  pages?: number;
  dx?: number;
  dy?: number;
  until?: string;
}

export interface Scrolled {
  moved: number;
  at_end: boolean;
  scroll_x: number;
  scroll_y: number;
}
