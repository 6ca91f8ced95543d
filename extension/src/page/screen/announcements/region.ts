import { LIMITS } from "#protocol/limits.ts";
import type { Pass } from "../../dom/pass.ts";
import { matches } from "../../dom/tree.ts";
import { type Cause, isRepeated } from "./causes.ts";
import { blockOf, joinTexts, shownTexts } from "./shown-texts.ts";
import { type Outlet, Source } from "./source.ts";
import { countChoices, isToastShaped } from "./toast-shape.ts";

/** What may be a live region. */
export const LIVE = "[aria-live],[role~=alert],[role~=status],[role~=log],output";

/** Of a region with more elements than this, only what has been added is read. */
const LARGE_ELEMENTS = 150;

/** A box that goes by itself within this time was a toast after all. */
const LONGEST_TOAST_MS = 15_000;

/** One that goes this soon after input was closed by it. */
const CLOSING_MS = 700;

export function isLive(element: Element): boolean {
  return matches(element, LIVE) && !matches(element, '[aria-live=off],[aria-live=""],[role=listbox]');
}

export function isAlert(element: Element): boolean {
  return matches(element, "[role~=alert],[aria-live=assertive]");
}

/** An element with a role or `aria-live`, a fixed box that may hold toasts, or a tinted box in the page. */
export type RegionKind = "live" | "toast" | "notice";

/** How a change concerns a region. */
export interface Occasion {
  /** The nodes in it that are new. */
  added?: Node[];
  /** What it shows now is no news. */
  isQuiet?: boolean;
  /** The page has written nothing else. */
  isAlone?: boolean;
}

/** What a page keeps when it draws an element anew. The other classes tell its state. */
const makeOf = (element: Element): string =>
  `${element.localName} ${element.id} ${element.classList[0]} ${element.getAttribute("role")}`;

/** A place where messages appear. It tells of the text that comes to be seen in it, and outlasts a redraw of its element. */
export class Region {
  element: Element;
  readonly kind: RegionKind;
  readonly #outlet: Outlet;
  readonly #source: Source;
  /** The text that was shown at the last look. */
  #texts = new Map<Text, string>();
  #choices = 0;
  /** The box is a lasting part of the page, until it is seen to be empty. */
  #isLasting = false;
  #doubtful: { text: string; at: number } | undefined;
  /** What brought the text that was last told. */
  #cause: Cause | undefined;

  constructor(element: Element, kind: RegionKind, outlet: Outlet) {
    this.element = element;
    this.kind = kind;
    this.#outlet = outlet;
    this.#source = new Source(outlet, isAlert(element) ? "alert" : "other");
  }

  get showsText(): boolean {
    return this.#texts.size > 0;
  }

  get isLive(): boolean {
    return this.kind === "live";
  }

  get isLasting(): boolean {
    return this.#isLasting;
  }

  /** Whether a new element may be this region's own, drawn anew. */
  isLike(element: Element, kind: RegionKind): boolean {
    return kind === this.kind && makeOf(element) === makeOf(this.element);
  }

  /** Gives the worker the text of a notice that came with the document. */
  offer(pass: Pass): void {
    this.look({ isQuiet: true }, pass);
    const message = joinTexts([...this.#texts.keys()], pass);
    if (/\p{L}/u.test(message)) this.#source.offer(message);
  }

  look({ added = [], isQuiet = false, isAlone = false }: Occasion, pass: Pass): void {
    const { element } = this;
    if (element.getElementsByTagName("*")[LARGE_ELEMENTS]) {
      const fresh = this.isLive && !isQuiet ? added.slice(-20).flatMap((node) => this.#textsIn(node, pass)) : [];
      this.#isLasting = true;
      if (fresh.length > 0) this.#source.say(joinTexts([...new Set(fresh)], pass), false);
      return;
    }
    if (this.isLive && element.getAttribute("aria-busy") === "true") return;
    const before = this.#texts;
    const texts = element.isConnected ? this.#textsIn(element, pass) : [];
    this.#texts = new Map(texts.map((text) => [text, text.data]));
    const replaced = [...before].filter(([text, data]) => this.#texts.get(text) !== data).map(([, data]) => data);
    const [first, { cause }] = [this.#cause, this.#outlet];
    // Many pages draw the same text anew without meaning to repeat it. A status such as a count does so even by itself.
    const isMeant =
      (isAlone && isAlert(element)) || (!!first && !!cause && isRepeated(first, cause, isAlone && !this.isLive));
    const mayRepeat = isMeant && this.#source.hasHadInput;
    const fresh = texts.filter(
      (text) => before.get(text) !== text.data && (mayRepeat || !replaced.includes(text.data)),
    );
    if (texts.length === 0) this.#onEmpty();
    if (!fresh[0]) return;
    const blocks = new Set(fresh.map((text) => blockOf(text, pass)));
    const isWhole = replaced.length > 0 && this.#isAtomic;
    const message = joinTexts(isWhole ? texts : texts.filter((text) => blocks.has(blockOf(text, pass))), pass);
    const isNews = this.kind === "toast" ? this.#isToast(message, fresh[0], isQuiet, pass) : !isQuiet;
    this.#cause = isNews ? cause : undefined;
    if (isNews && /[\p{L}\p{N}]/u.test(message)) this.#source.say(message, replaced.length > 0);
    else this.#source.remember(message);
  }

  /** A live region inside it speaks for itself. Buttons are left out, unless a live region has nothing else. */
  #textsIn(node: Node, pass: Pass): Text[] {
    const isApart = (inner: Element): boolean =>
      matches(inner, "[role=timer],[role=marquee]") || (this.isLive ? matches(inner, LIVE) : isLive(inner));
    const texts = shownTexts(node, pass, (inner) => isApart(inner) || matches(inner, "button,[role=button]"));
    return texts.length === 0 && this.isLive ? shownTexts(node, pass, isApart) : texts;
  }

  get #isAtomic(): boolean {
    if (this.kind === "notice") return true;
    const declared = this.element.getAttribute("aria-atomic");
    return declared ? declared === "true" : matches(this.element, "[role~=alert],[role~=status],output");
  }

  /** A box that was there before, or that offers a choice, counts only once it has gone by itself. */
  #isToast(message: string, first: Text, isQuiet: boolean, pass: Pass): boolean {
    if (this.#isLasting) return false;
    const choicesBefore = this.#choices;
    this.#choices = countChoices(this.element);
    const isShaped = message.length <= LIMITS.announcementCharacters && isToastShaped(this.element, first, pass);
    this.#isLasting = !isShaped || isQuiet || this.#choices > choicesBefore + 1;
    if (this.#isLasting && isShaped) this.#doubtful = { text: message, at: Date.now() };
    return !this.#isLasting;
  }

  #onEmpty(): void {
    const [doubtful, now] = [this.#doubtful, Date.now()];
    this.#doubtful = undefined;
    this.#isLasting = false;
    this.#choices = 0;
    if (doubtful && now - doubtful.at < LONGEST_TOAST_MS && now - this.#outlet.inputAt > CLOSING_MS)
      this.#source.say(doubtful.text, false, doubtful.at);
  }
}
