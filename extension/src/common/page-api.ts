import type { ElementState } from "#protocol/element-states.ts";
import type { WireError } from "#protocol/errors.ts";
import type { ElementSummary, Target } from "#protocol/target.ts";
import type { OverlayButton, OverlayLayout, OverlayState } from "./ui-messages.ts";

/** The name of the port that each frame's page script opens to the worker. */
export const PAGE_PORT = "page";

/** The page script's one global, in the extension's isolated world. Elements cross to and from CDP through it. */
export const PAGE_GLOBAL = "tabreinPage";

/** Stands in Markdown where a frame's text belongs, before the frame's number. No page text has it. */
export const FRAME_MARK = "\ufdd0";

export type LazyScript = "markdown" | "axe";

export const MASK = "•••";

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export type WaitReason =
  | "locator_not_found"
  | `element_${"not_visible" | "not_stable" | "disabled" | "not_editable" | "obscured" | "not_focusable"}`;

/** Why a step cannot be taken now. It may be later, so this is an answer and not an error. */
export interface NotYet {
  notYet: WaitReason;
  /** What the error is to say if the time runs out. */
  message: string;
  hint: string;
  /** The target names no element at all. */
  matchesNothing?: boolean;
  /** Resting the pointer here may reveal the element. */
  hoverAt?: Point;
}

export function isNotYet(value: unknown): value is NotYet {
  return typeof value === "object" && value !== null && "notYet" in value;
}

/** A frame element, as the document around it knows it. */
export interface FrameOwner {
  key: number;
  /** Its index in `window.frames`. One inside a shadow root has none. */
  index: number;
}

export interface OutlineOptions {
  /** Only a cap needs to know which lines are on screen. */
  capped: boolean;
  interactive: boolean;
  /** Compare with the last outline. */
  delta: boolean;
  /** Whether this outline is what the next delta is compared with. */
  remember: boolean;
  /** The session may only read here, so only what it can follow gets a ref. */
  readOnly: boolean;
}

/** One document's part of a snapshot. */
export interface Outline {
  /** Indented by one space a level. */
  lines: string[];
  /** For each line, "1" if it is on screen. */
  onScreen: string;
  frames: { line: number; owner: FrameOwner }[];
  title: string;
  url: string;
  /** Absent when there is nothing to compare with. With it, `lines` holds the frames' lines alone. */
  delta?: { lines: string[]; removedRefs: string[] };
}

export interface MatchCount {
  /** Matches that compete for a strict target. */
  shown: number;
  hidden: number;
  /** Of either kind, those that are visible right now. */
  visible: number;
  /** `inside` says that the frame lies in the target's `within`. */
  frames: { owner: FrameOwner; inside: boolean }[];
}

export type Expectation =
  { kind: "state"; state: ElementState } | { kind: "text_equals" | "text_contains" | "value_equals"; text: string };

export type PointerPurpose = "click" | "hover" | "grab" | "drop";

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
  /** A timer or an animation that the action started has not finished. */
  pending: boolean;
  /** The page has begun to go to another document, or to download a file. */
  leaving: boolean;
  /** The browser's own drag and drop ended in a drop. */
  dropped?: boolean;
}

/** What can be done with the one element that a target names. Any step may also answer `NotYet`. */
export interface ElementSteps {
  /** Finds a point that hits the element, and guards it. With `unless`, nothing is needed if it is ticked so. */
  aim(args: {
    purpose: PointerPurpose;
    at?: Point;
    clicks?: number;
    unless?: boolean;
    readOnly?: boolean;
  }): Point | "already";
  focus(args: { typing: boolean }): null;
  /** `keys` asks for select-all or end-of-text first, since only an editor knows all of its own text. */
  beginFill(args: { value: string; append: boolean; secret: boolean }): "done" | "insert" | "keys";
  select(args: { values: string[] }): { selected_values: string[]; selected_labels: string[] };
  /** Whether the element is, or stands for, a file input. If so, that is the one that `giveFiles` fills. */
  chooseFileInput(args: null): boolean;
  scroll(args: ScrollOptions): ScrollResult;
  reveal(args: null): Box;
  html(args: { maxBytes: number }): Html;
  outline(args: OutlineOptions): Outline;
  /** Leaves the element in the page script's global. */
  expose(args: { nonce: string }): null;
  /** Marks the element for the person, until `unmark`. */
  highlight(args: null): null;
  /** What a session that may only read can do with the element: go to its address, or press it for more text. */
  followAction(args: null): { url: string } | { press: true } | { refused: string };
  locators(args: null): Target[];
  audit(args: null): Audit;
  examine(args: Expectation): { passed: boolean; actual: unknown };
}

export interface Audit {
  violations: { id: string; impact: string | null; help: string; refs: string[]; count: number }[];
  frames: FrameOwner[];
}

/** Something that was done in a page that is being recorded. */
export interface RecordedAction {
  step: "click" | "check" | "uncheck" | "fill" | "select" | "press" | "upload";
  target: Target | undefined;
  /** It is a step even without a target. */
  isOptionalTarget?: boolean;
  /** It replaces the step before it, if that is of its kind and has its target: a further key of a value, a second click. */
  replacesLast?: boolean;
  params?: Record<string, unknown>;
  /** A secret field has no `value` here. */
  typed?: { label: string; isEmpty: boolean; value?: string };
}

export interface ScrollOptions {
  direction?: "up" | "down" | "left" | "right" | "top" | "bottom";
  pages?: number;
  dx?: number;
  dy?: number;
}

export interface ScrollResult {
  at_end: boolean;
  scroll_x: number;
  scroll_y: number;
}

export interface Html {
  html: string;
  truncated: boolean;
  byte_size: number;
}

export type StepName = keyof ElementSteps;
export type StepArgs<Name extends StepName> = Parameters<ElementSteps[Name]>[0];
export type StepValue<Name extends StepName> = ReturnType<ElementSteps[Name]>;

export type StepAnswer<Value = unknown> =
  /** The document has frames, which have to be searched too. */
  { found: "frames" } | { found: "none" } | { found: "one"; element: ElementSummary; value: Value | NotYet };

export interface StepCall {
  target: Target;
  /** The worker has looked in the other frames. */
  framesSearched: boolean;
  step: StepName;
  args: unknown;
}

/** What the worker can ask of the page script in one frame. */
export interface PageApi {
  step(call: StepCall): StepAnswer;
  countMatches(args: { target: Target }): MatchCount;
  /** `total` may be more than the matches listed. */
  list(args: { target?: Target; query?: string; limit: number; readOnly: boolean }): {
    matches: ElementSummary[];
    total: number;
    frames: MatchCount["frames"];
  };
  /** The elements that come closest to a target that matches nothing. */
  nearest(args: { target: Target }): ElementSummary[];
  outline(args: OutlineOptions): Outline;
  html(args: { maxBytes: number }): Html;
  scroll(args: ScrollOptions): ScrollResult;
  viewport(args: null): {
    width: number;
    height: number;
    pixelRatio: number;
    scroll: Point;
    page: { width: number; height: number };
  };
  /** Where the refs of the last outline are, and the frames. */
  refBoxes(args: null): { refs: { ref: string; box: Box }[]; frames: { owner: FrameOwner; box: Box }[] };

  hasLazyScript(args: { part: LazyScript }): boolean;
  read(args: { view: "auto" | "article" | "page"; readOnly: boolean }): {
    markdown: string;
    view: "article" | "page";
    frames: FrameOwner[];
    title: string;
    url: string;
    nextPage: string | null;
  };
  fetch(args: { url: string }): { status: number; retryAfter: string | null; body: string };
  audit(args: null): Audit;
  mask(args: { texts: string[] }): string[];
  storage(args: {
    area: "local" | "session";
    action: "list" | "set" | "clear";
    name?: string;
    value?: string;
  }): [name: string, value: string][];

  /** Starts an action on whatever is at a point, or has the focus. That may be a frame, to be asked in turn. */
  aimAtPoint(args: {
    point: Point;
    purpose: PointerPurpose;
  }): { element: ElementSummary } | { owner: FrameOwner; point: Point };
  aimAtFocus(args: { typing: boolean }): { element: ElementSummary | null } | { owner: FrameOwner };
  /** Swallows input until it is disarmed: it is meant for another frame. */
  blockInput(args: { forMs: number }): null;
  /** The press of a drag has been sent. From here on, changes count as the drag's. */
  pickedUp(args: null): Delivery;
  /** With `patient`, a page that has not changed gets one more frame to do so. */
  finish(args: { patient: boolean }): InputOutcome;
  /** Waits until what the action started is over, for at most `ms`. */
  settle(args: { ms: number }): InputOutcome;
  readBack(args: null): { value_length: number; reformatted: boolean };
  readSelection(args: null): null;
  readChecked(args: { wanted: boolean }): null;
  stageFile(args: { index: number; name: string; type: string; base64: string }): null;
  giveFiles(args: null): null;
  /** Resolves on the next change to the document, or after `ms`. */
  nextChange(args: { ms: number }): null;
  nextFrame(args: null): null;
  /** Keeps the overlay out of a picture. */
  hideOverlay(args: { hidden: boolean }): null;

  /** A point of a child frame in this frame's coordinates. With `hit`, it has to be in view and uncovered. */
  throughFrame(args: { key: number; point: Point; hit: boolean }): (Point & { scale: number }) | NotYet;
  /** This frame's index in its parent's `window.frames`, and the last `sendFrameNonce` nonce that it got. */
  framePosition(args: null): { index: number; nonce: string };
  sendFrameNonce(args: { key: number; nonce: string }): null;
  /** Takes other extensions' frames out of the document, and tells how many there were. */
  removeExtensionFrames(args: null): number;
}

export type PageMethod = keyof PageApi;
export type PageArgs<Method extends PageMethod> = Parameters<PageApi[Method]>[0];
export type PageValue<Method extends PageMethod> = ReturnType<PageApi[Method]>;

export type ToPage =
  /** The first message on a port. Another key than before means another lease, with other refs. */
  | { type: "lease"; key: string; timerChannel: string }
  | { type: "release" }
  | { type: "ping" }
  /** The action is over, or was given up. */
  | { type: "disarm" }
  | { type: "overlay"; state: OverlayState }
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
  /** The worker stopped waiting, so it never learnt of the refs from `nextRef` on. */
  | { type: "abandon"; id: number; nextRef: number };

export type FromPage =
  | ({ type: "answer"; id: number; nextRef: number; changes: number } & ({ value: unknown } | { error: WireError }))
  /** Sent at once, because a click may take the page away before it can be asked. */
  | { type: "delivery"; delivery: Delivery }
  | { type: "pong" }
  | PageMessage;

export type Press = ({ kind: "pointer" } & Point) | { kind: "key"; code: string };

export type PageMessage =
  /** A trusted press, whoever made it. */
  | { type: "press"; press: Press; number: number; onOverlay: boolean }
  /** `afterPress` is the number of the press that led to it. */
  | { type: "overlay-button"; button: OverlayButton; afterPress?: number }
  /** What a secret field holds after input. `replaces` is what it held one key earlier. */
  | { type: "secret"; value: string; replaces?: string }
  | { type: "recorded"; step: RecordedAction }
  | { type: "overlay-layout"; layout: OverlayLayout };
