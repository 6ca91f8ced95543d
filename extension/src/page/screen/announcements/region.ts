import { LIMITS } from "#protocol/limits.ts";
import type { Pass } from "../../dom/pass.ts";
import { matches } from "../../dom/tree.ts";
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

/** A live region, or a fixed box that may hold toasts. It tells of the text that comes to be seen in it. */
export class Region {
  readonly element: Element;
  readonly isLive: boolean;
  readonly #outlet: Outlet;
  readonly #source: Source;
  /** The text that was shown at the last look. */
  #texts = new Map<Text, string>();
  #choices = 0;
  /** The box is a lasting part of the page, until it is seen to be empty. */
  #isLasting = false;
  #doubtful: { text: string; at: number } | undefined;

  constructor(element: Element, outlet: Outlet) {
    this.element = element;
    this.isLive = isLive(element);
    this.#outlet = outlet;
    this.#source = new Source(outlet, isAlert(element) ? "alert" : "other");
  }

  get showsText(): boolean {
    return this.#texts.size > 0;
  }

  /** `added` are the nodes in it that are new. With `isQuiet`, what it shows now is no news. */
  look(added: Node[], isQuiet: boolean, pass: Pass): void {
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
    // Many pages draw the same text anew. Only an alert that does so after input means to repeat itself.
    const mayRepeat = isAlert(element) && this.#source.hasHadInput;
    const fresh = texts.filter(
      (text) => before.get(text) !== text.data && (mayRepeat || !replaced.includes(text.data)),
    );
    if (texts.length === 0) this.#onEmpty();
    if (!fresh[0]) return;
    const blocks = new Set(fresh.map((text) => blockOf(text, pass)));
    const isWhole = replaced.length > 0 && this.#isAtomic;
    const message = joinTexts(isWhole ? texts : texts.filter((text) => blocks.has(blockOf(text, pass))), pass);
    const isNews = this.isLive ? !isQuiet : this.#isToast(message, fresh[0], isQuiet, pass);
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
