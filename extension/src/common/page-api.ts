import type { ElementProperty, OpenDialog, SubmitButtons } from "#protocol/commands/get.ts";
import type { ElementState } from "#protocol/element-states.ts";
import type { ElementSummary, Target } from "#protocol/target.ts";
import type { Delivery, InputOutcome, Point } from "./input.ts";
import type { Choice, Clipboard, Filled, Scrolled, ScrollOptions, Selected, Turn } from "./routine.ts";
import type { FormSurvey } from "./sending.ts";
import type { ListedTable, Paging, TableSummary, TableView, TableViewOptions } from "./table-view.ts";
import type { Verdict, Writes } from "./work.ts";

/** The name of the port that each frame's page script opens to the worker. */
export const PAGE_PORT = "page";

/** The page script's one global, in the extension's isolated world. Elements are passed to and from CDP through it. */
export const PAGE_GLOBAL = "tabreinPage";

/** The placeholder for a frame's text in Markdown, followed by the frame's number. It never occurs in page text. */
export const FRAME_MARK = "\ufdd0";

export type LazyScript = "markdown" | "pdf" | "axe" | "sanitize";

export const MASK = "•••";

/** How the doubt begins of a field whose suggestions are still open. */
export const NOT_CHOSEN = "nothing is chosen yet";

export interface Box extends Point {
  width: number;
  height: number;
}

export type WaitReason =
  | "locator_not_found"
  | `element_${"not_visible" | "not_stable" | "disabled" | "not_editable" | "obscured" | "not_focusable"}`;

/** Why a step cannot run now. A retry may succeed, so this is returned and not thrown. */
export interface NotYet {
  notYet: WaitReason;
  /** The error message to use if the request times out. */
  message: string;
  hint: string;
  /** The target matches no element at all. */
  matchesNothing?: boolean;
  /** Hovering over this point may reveal the element. */
  hoverAt?: Point;
  /** Waiting is of no use once the page has been idle for this long, by default `TIMES.patience`. With 0, it never is. */
  patienceMs?: number;
}

export function isNotYet(value: unknown): value is NotYet {
  return typeof value === "object" && value !== null && "notYet" in value;
}

/** Identifies an iframe element within its parent document. */
export interface FrameOwner {
  key: number;
  /** Its index in `window.frames`. One inside a shadow root has none. */
  index: number;
  /** Its `src` is a `blob:` URL. */
  isBlob: boolean;
}

/**
 * What a reply shows of the page.
 *
 * - `page`: all of it.
 * - `screen`: what is on the screen, with a map of the rest.
 * - `news`: what has changed on or near the screen, or the screen if that is most of it.
 * - `changes`: the same for the whole page.
 * - `rest`: all that the agent has not been shown.
 */
export type View = "page" | "screen" | "news" | "changes" | "rest";

/** A list that draws only the items near the view, and the sides on which it has others. */
export interface UndrawnList {
  above: boolean;
  below: boolean;
  /** A CSS selector for what scrolls it, unless that is its document. */
  area?: string;
}

export interface OutlineOptions {
  view: View;
  /** 0 is no limit. The worker applies it to a `page`. */
  maxTokens: number;
  interactive: boolean;
  /** The agent has scrolled to see more, so all that is on the screen is news unless it was shown. */
  hasScrolled: boolean;
  /** Whether the agent gets this outline, so that the next one starts from it. */
  remember: boolean;
  /** The session may only read here, so only what it can follow gets a ref. */
  readOnly: boolean;
  /** The `siteMenus` of earlier pages, which need not be printed again. */
  earlierMenus?: string[];
  /** It is the reply of a `do`. */
  endsPassage?: boolean;
}

/** One document's part of a snapshot. */
export interface Outline {
  /** Indented by one space a level. */
  lines: string[];
  /** For each line of a `page`, "1" if it is on screen. */
  onScreen: string;
  /** The frames that the agent knows of, each with its line, and where that is if it is among `lines`. */
  frames: { owner: FrameOwner; label: string; line: number | undefined }[];
  title: string;
  url: string;
  /** Whether nothing was left out to keep to the limit. */
  isComplete: boolean;
  /** Whether the lines are changes, and not a screen. */
  isChanges: boolean;
  removedRefs: string[];
  /** For a new screen: the lines that the site's other pages may have too. */
  siteMenus?: string[];
}

export interface MatchCount {
  /** Matches that count for strictness: more than one makes the target ambiguous. */
  shown: number;
  hidden: number;
  /** How many of the `shown` and `hidden` matches are visible right now. */
  visible: number;
  /** How many of them `nth` counts. */
  counted: number;
  /** `inside` is 0 for a frame that lies in the target's `within`, 1 for one in the `within` of that, and -1 for none. */
  frames: { owner: FrameOwner; inside: number }[];
}

export type Expectation =
  { kind: "state"; state: ElementState } | { kind: "text_equals" | "text_contains" | "value_equals"; text: string };

/**
 * How a field takes a line break: a code editor by `paste`, and another field of several lines with `shift` and Enter. In
 * a terminal Enter is `expected`, and elsewhere it is all there is.
 */
export type LineBreak = "paste" | "shift" | "expected" | "enter";

export interface Aimed extends Point {
  /** A single click there is on a checkbox or a switch. */
  isOnBox?: boolean;
}

export type PointerPurpose = "click" | "hover" | "grab" | "drop";

/** What can be done with the one element that a target matches. Any step may also return `NotYet`. */
export interface ElementSteps {
  /**
   * Finds a point that hits the element, and starts checking that input reaches it. Returns "already" if the element's
   * checked state equals `unless`.
   */
  aim(args: {
    purpose: PointerPurpose;
    at?: Point;
    clicks?: number;
    unless?: boolean;
    readOnly?: boolean;
    /** Goes ahead although the element says with ARIA that it is disabled. */
    force?: boolean;
    position?: "before" | "after";
  }): Aimed | "already";
  /** `text` is what is about to be typed, if it is to be read back. */
  focus(args: { typing: boolean; text?: string }): null;
  lineBreak(args: null): LineBreak;
  fill(args: { value: string; append: boolean; secret: boolean; submits: boolean }): Turn<Filled>;
  select(args: Choice): Turn<Selected>;
  /**
   * `input` if the element is, labels or contains a file input, which is then the one that `giveFiles` fills. A `button`
   * looks as if it took clicks.
   */
  chooseFileInput(args: null): "input" | "button" | "other";
  /** Whether the element took the staged files as a drop. */
  dropFiles(args: null): Turn<boolean>;
  scroll(args: ScrollOptions): PageValue<"scroll">;
  paste(args: PageArgs<"paste">): Turn<null>;
  copy(args: null): PageValue<"copy">;
  /** Does nothing, for a caller that needs the element's frame. */
  find(args: null): null;
  reveal(args: null): Box;
  html(args: { maxBytes: number }): Html;
  outline(args: OutlineOptions): Outline;
  /** Stores the element in the page script's global under `nonce`, for the worker to fetch through CDP. */
  expose(args: { nonce: string }): null;
  /** Marks the element for the person, until `unmark`. */
  highlight(args: null): null;
  /** What a read-only session can do with the element: navigate to its URL, or click it to show more text. */
  followAction(args: null): { url: string } | { press: true } | { refused: string };
  /** Null while the script `markdown` is not loaded. */
  read(args: PageArgs<"read">): PageValue<"read"> | null;
  /** The table that the element is, has in it, or is in. With `rows`, it is known to be around such a list. */
  listTables(args: { rows: string } | null): PageValue<"listTables">;
  /** For the control that turns a page. `url` is where it leads, if it is a link. */
  pagerState(args: null): { isEnabled: boolean; url: string | undefined };
  locators(args: null): Target[];
  audit(args: null): Audit;
  get(args: PropertyQuery): { value: unknown };
  examine(args: Expectation): { passed: boolean; actual: unknown };
}

export interface PropertyQuery {
  what: ElementProperty;
  attribute?: string;
}

export interface Audit {
  violations: { id: string; impact: string | null; help: string; refs: string[]; count: number }[];
  frames: FrameOwner[];
}

/** Something that was done in a page that is being recorded. */
export interface RecordedAction {
  step: "click" | "check" | "uncheck" | "fill" | "select" | "press" | "upload" | "paste" | "type";
  target: Target | undefined;
  /** The step is recorded even without a target. */
  isOptionalTarget?: boolean;
  /**
   * It replaces the previous step, if that has the same kind and target: another key typed into a field, or the second
   * click of a double click.
   */
  replacesLast?: boolean;
  params?: Record<string, unknown>;
  /** What becomes a variable, by default in the param `value`. A secret field has no `value` here. */
  typed?: { param?: string; label: string; isEmpty: boolean; value?: string };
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
  /** The worker has already searched the other frames. */
  framesSearched: boolean;
  step: StepName;
  args: unknown;
}

/** What the worker can ask of the page script in one frame. */
export interface PageApi {
  step(call: StepCall): StepAnswer;
  countMatches(args: { target: Target }): MatchCount;
  /** `total` may be more than the matches listed. */
  list(args: { target?: Target; query?: string; limit: number; readOnly: boolean; withRows?: boolean }): {
    matches: (ElementSummary & { value?: string; states?: string[]; row?: string; legend?: string; box: Box })[];
    total: number;
    /** Words were looked for in a modal dialog alone. */
    isOfDialog: boolean;
    frames: MatchCount["frames"];
  };
  getAll(args: PropertyQuery & { target: Target }): unknown[];
  /** The elements that come closest to a target that matches nothing. */
  nearest(args: { target: Target }): ElementSummary[];
  outline(args: OutlineOptions): Outline;
  html(args: { maxBytes: number }): Html;
  /** If the area to scroll is a frame, the worker repeats the call in there. */
  scroll(args: ScrollOptions): Turn<Scrolled> | { owner: FrameOwner } | NotYet;
  viewport(args: null): {
    width: number;
    height: number;
    pixelRatio: number;
    scroll: Point;
    page: { width: number; height: number };
  };
  /** With `mayJoin`, the area may be a part of the page, whose screens the worker then joins into one picture. */
  beginFullPage(args: { mayJoin: boolean }): { isInner: boolean; box: Box; overflow: number };
  /** `covered` is how much of the area's edges is behind something that does not scroll with it. */
  scrollFullPage(args: { top: number | "back" }): { top: number; covered: { above: number; below: number } };
  untilAnimated(args: null): null;
  gapsInFullPage(args: null): { scrollers: ElementSummary[]; hasUndrawn: boolean };
  notePassage(args: null): boolean;
  getSubmit(args: null): SubmitButtons | null;
  getDialogs(args: null): OpenDialog[];
  /** Where the refs of the last outline are, and the frames. */
  refBoxes(args: null): { refs: { ref: string; box: Box }[]; frames: { owner: FrameOwner; box: Box }[] };

  hasLazyScript(args: { part: LazyScript }): boolean;
  read(args: { view: "auto" | "article" | "page"; readOnly: boolean }): {
    markdown: string;
    view: "article" | "page";
    /** How many characters the article has fewer than the page. */
    leftOut: number;
    undrawn: UndrawnList[];
    frames: FrameOwner[];
    title: string;
    url: string;
    nextPage: string | null;
  };
  /** The document's address, if it is a PDF. */
  pdfUrl(args: null): string | null;
  readPdf(args: null): { markdown: string; title: string; notes: string[] };
  listTables(args: null): { tables: ListedTable[]; frames: FrameOwner[] };
  summarizeTable(args: { key: number }): TableSummary;
  viewTable(args: TableViewOptions): TableView;
  /** To where everything was before `viewTable` first scrolled it. */
  scrollTableBack(args: { key: number }): null;
  tablePaging(args: { key: number }): Paging;
  fetch(args: { url: string }): { status: number; retryAfter: string | null; body: string };
  audit(args: null): Audit;
  mask(args: { texts: string[] }): string[];
  storage(args: {
    area: "local" | "session";
    action: "list" | "set" | "clear";
    name?: string;
    value?: string;
  }): [name: string, value: string][];

  /**
   * Starts an action on the element at a point, or on the focused element. If that is an iframe, the worker repeats the
   * call in that frame.
   */
  aimAtPoint(args: {
    point: Point;
    purpose: PointerPurpose;
  }): { element: ElementSummary } | { owner: FrameOwner; point: Point };
  aimAtFocus(args: StepArgs<"focus">): { element: ElementSummary | null } | { owner: FrameOwner };
  /** Blocks all input in this frame until `disarm`, because the input is meant for another frame. */
  blockInput(args: { forMs: number }): null;
  /** The mouse down of a drag has been sent. From here on, DOM changes are attributed to the drag. */
  pickedUp(args: null): Delivery;
  /** The button has been held down, and what the page did meanwhile is its answer to that. */
  noteHeld(args: null): null;
  finish(args: null): InputOutcome;
  /** Waits until the action's requests, its timers of up to `delayMs` and its animations are over, for at most `ms`. */
  settle(args: { delayMs: number; ms: number }): InputOutcome;
  /** Fails if the control has refused the action's value. It may wait `ms` for one that does not hold it yet. */
  readBack(args: { isSettled: boolean; writes: Writes; ms: number }): Verdict & { notes: string[] };
  reviewValues(args: { isSettled: boolean; hasFailed: boolean; isLook: boolean }): {
    notes: string[];
    isWatching: boolean;
  };
  /** The next turn of the routine that is under way. */
  resume(args: { again: boolean }): Turn<unknown> | null;
  /** Fails if the page has taken back a value that the agent has set. */
  refuseIfLost(args: null): null;
  /** After a click that was `isOnBox`: a note, if the box is as it was. */
  unchangedBox(args: null): string | null;
  /** Takes the focus from a field that the agent has typed in. Null if none has it. */
  leaveField(args: null): InputOutcome | null;
  /** Waits until the page has dealt with the last key. The focus may have `left` the document. */
  readyForKey(args: { character?: string }): "ready" | "full" | "left";
  /** The frame that has the focus, if it is not this one. */
  focusedFrame(args: null): FrameOwner | null;
  lineBreakAtFocus(args: null): LineBreak;
  frameAt(args: { point: Point }): { owner: FrameOwner; point: Point } | null;
  /** Lets a drag from another frame in. */
  expectDrop(args: null): null;
  paste(args: Partial<Clipboard> & { hasFiles: boolean }): Turn<null> | NotYet;
  /** `shown` is the text as an agent may see it. */
  copy(args: { cuts: boolean }): Turn<Clipboard & { shown: string }>;
  stageFile(args: { index: number; name: string; type: string; path?: string; base64: string; isFirst: boolean }): null;
  giveFiles(args: null): null;
  hasPickedFiles(args: null): boolean;
  /** Resolves on the next change to the document, or after `ms`. */
  nextChange(args: { ms: number }): null;
  nextFrame(args: null): null;
  surveyForms(args: null): FormSurvey;
  /** Hides the overlay for a screenshot. */
  hideOverlay(args: { hidden: boolean }): null;
  refOfPin(args: { id: string }): string | null;

  /** A point of a child frame in this frame's coordinates. With `hit`, it has to be in view and uncovered. */
  throughFrame(args: { key: number; point: Point; hit: boolean }): (Point & { scale: number }) | NotYet;
  /** This frame's index in its parent's `window.frames`, and the last `sendFrameNonce` nonce that it got. */
  framePosition(args: null): { index: number; nonce: string };
  sendFrameNonce(args: { key: number; nonce: string }): null;
  /** Removes other extensions' iframes from the document, and returns how many there were. */
  removeExtensionFrames(args: null): number;
}

export type PageMethod = keyof PageApi;
export type PageArgs<Method extends PageMethod> = Parameters<PageApi[Method]>[0];
export type PageValue<Method extends PageMethod> = ReturnType<PageApi[Method]>;
