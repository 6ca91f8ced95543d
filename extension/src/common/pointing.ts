/** What the worker, the page script and the popup share about the person's comments. No comment's text ever goes to a page. */
import type { Target } from "#protocol/target.ts";
import type { Box } from "./page-api.ts";

/** The name of the port that each document opens once the person points in its tab. It needs no lease. */
export const POINTING_PORT = "pointing";

/** What the person has pointed at. */
export interface Spot {
  id: string;
  /** Of its document, which may be a frame's. */
  address: string;
  role: string;
  name: string;
  selector: string;
  /** Finds it again in a page that was drawn anew. */
  target: Target;
  /** For a region: where that is, from the element's corner. */
  region?: Box;
}

/** Where a spot is in one document's viewport, on the way from its frame to the top. */
export interface Placed {
  box: Box;
  viewWidth: number;
  /** The document's place among its parent's frames. */
  frameIndex: number;
  /** A picture of it may show a frame. */
  isNearFrame: boolean;
}

/** A picture shows this much of the page around a spot. */
export const PICTURE_MARGIN = { x: 80, y: 48 };

export interface Pin extends Pick<Spot, "id" | "address" | "target" | "region"> {
  number: number;
  isSent: boolean;
}

export interface PointingView {
  pins: Pin[];
  isPicking: boolean;
  /** A picture is being taken. */
  isHidden: boolean;
}

export type FromPointing =
  | { type: "picked"; spot: Spot; placed: Placed }
  /** The person has clicked a pin. */
  | { type: "open"; id: string }
  /** By the button, or by Escape. */
  | { type: "done" | "escape" };

export interface CommentView {
  id: string;
  tabId: number;
  number: number;
  text: string;
  name: string;
  isRegion: boolean;
  isSent: boolean;
  /** It is the one that the person has just pointed at. */
  isCurrent: boolean;
  hasPicture: boolean;
}

/** In `chrome.storage.session`, as a JPEG in base64. */
export const pictureKeyOf = (id: string): string => `comment:${id}`;
