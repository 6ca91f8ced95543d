/** What travels over the port between the worker and a page script. `page-api.ts` has the calls that it carries. */

import type { WireError } from "#protocol/errors.ts";
import type { Delivery, Point } from "./input.ts";
import type { PageMethod, RecordedAction } from "./page-api.ts";
import type { Clipboard } from "./routine.ts";
import type { OverlayButton, OverlayLayout, OverlayState } from "./ui-messages.ts";
import type { RequestClaim } from "./work.ts";

export type ToPage =
  /** The first message on a port. A different key than before starts a new lease, which discards the old refs. */
  | { type: "lease"; key: string; channel: string }
  | { type: "release" }
  | { type: "internals"; answers: (Internals | null)[] }
  | { type: "ping" }
  /** The action has finished or was aborted: stop checking input. */
  | { type: "disarm" }
  | { type: "stop-routine" }
  /** What follows is the work of an action that sends no input. */
  | { type: "begin-work" }
  /** The command that acted here is over. */
  | { type: "end-work" }
  | { type: "overlay"; state: OverlayState }
  | { type: "hold"; isHeld: boolean }
  | { type: "unmark" }
  | { type: "record"; on: boolean }
  /** `nextRef` is the session's counter, which makes refs unique across frames and tabs. */
  | {
      type: "call";
      id: number;
      method: PageMethod;
      args: unknown;
      nextRef: number;
      expiresAt: number;
    }
  /** Answered as a call is, with an `Appearance`. */
  | { type: "appearance"; id: number }
  /** Answered as a call is, with a `VideoSurvey`. Unlike a call, it does not disturb an action that is under way. */
  | { type: "video-survey"; id: number; withTexts: boolean }
  /** The document's refs below `nextRef` are its own: see `ref-numbers.ts`. */
  | { type: "confirm-refs"; nextRef: number }
  /** The worker stopped waiting for the call, or could not use its answer. */
  | { type: "abandon"; id: number };

export type FromPage =
  | ({ type: "answer"; id: number; nextRef?: number; changes: number } & ({ value: unknown } | { error: WireError }))
  /** Sent immediately, because a click may navigate away before the worker can ask for it. */
  | { type: "delivery"; delivery: Delivery }
  | { type: "pong" }
  | PageMessage;

/**
 * How far a page has come in showing itself. A `splash` has a sign of waiting and little else, a `busy` page has such a
 * sign among its content or an empty main landmark, and a `sparse` one has no sign and little content.
 */
export type Appearance = "empty" | "splash" | "busy" | "sparse" | "shown";

/** An alert, a toast or a validation message that the page has shown. */
export interface Announcement {
  text: string;
  /** Tells the document's regions and fields apart. */
  source: number;
  /** It is the last to be dropped when there are too many. */
  isUrgent: boolean;
  /** It is a later state of its source's last one, as with a count or a text that grows. Without text, it withdraws that. */
  isUpdate?: boolean;
  /** A notice that came with its document. Only the worker knows whether that was the answer to a form. */
  isOfDocument?: boolean;
  /** It appeared at this time or later, as `Date.now()` counts. */
  at: number;
}

/** What a page can have the browser ask the person for. All but the last two are names of the Permissions API. */
export const ASKED_FOR = [
  "geolocation",
  "notifications",
  "camera",
  "microphone",
  "display-capture",
  "clipboard-read",
  "midi",
  "storage-access",
  "device",
  "passkey",
] as const;
export type AskedFor = (typeof ASKED_FOR)[number];

export type Press = ({ kind: "pointer" } & Point) | { kind: "key"; code: string };

export type PageMessage =
  /** A trusted pointerdown or keydown, from the agent or from the person. */
  | { type: "press"; press: Press; number: number; onOverlay: boolean }
  /** The first action of the agent's in this document is about to begin. */
  | { type: "acting" }
  /** The document has short timers or requests pending, of which no answer to a call has told. */
  | { type: "working" }
  | { type: "request"; claim: RequestClaim }
  /** `afterPress` is the number of the press that led to it. */
  | { type: "overlay-button"; button: OverlayButton; afterPress?: number }
  /** What a secret field holds after input. `replaces` is what it held one key earlier. */
  | { type: "secret"; value: string; replaces?: string }
  | { type: "read-internals"; nonce: string }
  | { type: "announcement"; announcement: Announcement }
  /** All that the browser is now asking the person on behalf of this document. */
  | { type: "asking"; asked: AskedFor[] }
  /** The page called `print()`, and the dialog was held back. */
  | { type: "printed" }
  /** `shown` is its text as an agent may see it. */
  | { type: "copied"; content: Clipboard; shown: string }
  | { type: "recorded"; step: RecordedAction }
  | { type: "overlay-layout"; layout: OverlayLayout };

/** What the browser's accessibility tree has for a custom element that is a control. */
export interface Internals {
  role: string;
  name: string;
  /** By the names of their ARIA attributes, such as `checked`. */
  states: Record<string, string>;
}
