/** Where input goes, and what became of it. */

export interface Point {
  x: number;
  y: number;
}

/** What the page saw of the input that the worker sent. */
export interface Delivery {
  /** `missed` input was blocked before the page saw it, so it can be sent again. `cut` input was blocked halfway. */
  verdict: "unseen" | "hit" | "missed" | "cut";
  /** The press has arrived, and its release has not. */
  unfinished?: boolean;
  note?: string;
}

export interface InputOutcome extends Delivery {
  changed: boolean;
  /** A timer, a request or an animation that the action started has not finished. */
  pending: boolean;
  /** The page has started to navigate to another document, or to download a file. */
  leaving: boolean;
  /** The browser's own drag and drop ended in a drop. */
  dropped?: boolean;
  /** The page kept the browser from doing what the last key does. */
  isKeyCancelled?: boolean;
}
