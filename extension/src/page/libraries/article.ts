/**
 * Takes the boilerplate out of the copy of a page. Readability only tells where the article is: its own result would
 * also lose replies, tables and whole sections. What goes is landmarks such as navigation, and blocks made of links.
 */
import { FRAME_MARK } from "../../common/page-api.ts";
import { articleTexts, squeezed, textsIn } from "./readability.ts";
import { isLayout } from "./tidy.ts";

const NAVIGATION = "nav,[role=navigation],[role=search],[role=menubar],[role=toolbar]";
const AROUND_ARTICLE = `${NAVIGATION},aside,[role=banner],[role=contentinfo],[role=complementary],:is(header,footer):not(article *)`;
const HEADING = "h1,h2,h3,h4,h5,h6";
const BLOCK = "div,section,article,aside,header,footer,main,nav,ul,ol,dl,figure,table,tbody,tr,td";

/** A page with less running text than this is no article, unless one was asked for. */
const MIN_ARTICLE = 500;

/** A text of this length is a sentence, and no label. */
const MIN_SENTENCE = 25;

/** The share of Readability's sentences that the article's element has. */
const CORE_SHARE = 0.9;

/** A block is made of links when they are more than this share of its text. */
const MAX_LINKS = { inArticle: 0.6, around: 0.3 };

/** A block whose links are this share of all text is what the page is for, such as a table of contents. */
const MOST_OF_PAGE = 0.75;

interface Size {
  text: number;
  links: number;
  /** The text that Readability has kept, and the part of it that is in sentences. */
  kept: number;
  keptSentences: number;
  /** How many links are inside it. */
  linkCount: number;
  /** It or a part of it has several links, and little else. */
  hasLinkBlock: boolean;
}

const isSameKind = (a: Element, b: Element): boolean =>
  a.localName === b.localName && a.classList[0] === b.classList[0];

const isBefore = (element: Element, other: Element): boolean =>
  other.compareDocumentPosition(element) === Node.DOCUMENT_POSITION_PRECEDING;

class Article {
  readonly #body: HTMLElement;
  readonly #sizes = new Map<Element, Size>();
  readonly #core: Element;
  readonly #title: Element | undefined;
  /** Lists that draw only a few items. Those tell too little to judge them by, and are gone after the next scroll. */
  readonly #undrawn: Element[];
  readonly #aroundNavigation = new Set<Element>();

  constructor(body: HTMLElement, kept: Set<string>) {
    this.#body = body;
    this.#undrawn = [...body.querySelectorAll("[data-undrawn]")].filter((list) => !list.closest(AROUND_ARTICLE));
    for (const menu of body.querySelectorAll(NAVIGATION))
      for (let outer: Element | null = menu; outer; outer = outer.parentElement) this.#aroundNavigation.add(outer);
    this.#measure(body, kept, false);
    const least = this.#sizeOf(body).keptSentences * CORE_SHARE;
    const coreIn = (outer: Element): Element => {
      const inner = [...outer.children].find(
        (child) => this.#sizeOf(child).keptSentences > least && child.matches(BLOCK),
      );
      return inner ? coreIn(inner) : outer;
    };
    this.#core = coreIn(body);
    // A post may have a main heading of its own, so the page's is the one that its title repeats.
    const headings = [...body.querySelectorAll("h1")].filter(
      (heading) => squeezed(heading) !== "" && !isBefore(this.#core, heading),
    );
    const pageTitle = body.ownerDocument.title.replace(/\s+/g, "");
    this.#title =
      headings.find(
        (heading) => pageTitle.includes(squeezed(heading)) && squeezed(heading).length > pageTitle.length / 3,
      ) ??
      headings.find((heading) => this.#core.contains(heading)) ??
      headings.at(-1);
  }

  get length(): number {
    const { text, links } = this.#sizeOf(this.#core);
    return text - links;
  }

  /** Tells how many characters it has taken out. */
  prune(): number {
    this.#pruneIn(this.#body);
    return this.#sizeOf(this.#body).text - squeezed(this.#body).length;
  }

  #measure(element: Element, kept: Set<string>, isInLink: boolean): Size {
    const size = { text: 0, links: 0, kept: 0, keptSentences: 0, linkCount: 0, hasLinkBlock: false };
    for (let child = element.firstChild; child; child = child.nextSibling) {
      if (child instanceof Element) {
        const isLink = child.localName === "a";
        const part = this.#measure(child, kept, isInLink || isLink);
        size.text += part.text;
        size.links += part.links;
        size.kept += part.kept;
        size.keptSentences += part.keptSentences;
        size.linkCount += part.linkCount + Number(isLink);
        size.hasLinkBlock ||= part.hasLinkBlock;
        continue;
      }
      const text = squeezed(child);
      const keptLength = kept.has(text) ? text.length : 0;
      size.text += text.length;
      size.kept += keptLength;
      if (isInLink) size.links += text.length;
      else if (keptLength >= MIN_SENTENCE) size.keptSentences += keptLength;
    }
    size.hasLinkBlock ||= size.linkCount > 1 && size.links > size.text * MAX_LINKS.inArticle;
    this.#sizes.set(element, size);
    return size;
  }

  #sizeOf(element: Element): Size {
    return (
      this.#sizes.get(element) ?? { text: 0, links: 0, kept: 0, keptSentences: 0, linkCount: 0, hasLinkBlock: false }
    );
  }

  #pruneIn(outer: Element): void {
    const isInCore = this.#core.contains(outer);
    for (const child of [...outer.children]) {
      // Nothing else is taken from inside the article.
      if (isInCore && !this.#sizeOf(child).hasLinkBlock && !this.#aroundNavigation.has(child)) continue;
      if (this.#undrawn.includes(child)) continue;
      if ([this.#core, this.#title, ...this.#undrawn].some((part) => part && child.contains(part)))
        this.#pruneIn(child);
      else if (child.matches(NAVIGATION) || (child.matches(AROUND_ARTICLE) && !this.#core.contains(child)))
        child.remove();
      else if (this.#isWhole(child)) for (const menu of child.querySelectorAll(NAVIGATION)) menu.remove();
      else if (this.#core.contains(child) ? this.#isLinksInArticle(child) : this.#isBoilerplate(child))
        this.#drop(child);
      else {
        const { length } = child.textContent;
        this.#pruneIn(child);
        const isHeading = (text: Node): boolean => squeezed(text) === "" || !!text.parentElement?.closest(HEADING);
        if (child.textContent.length < length && !child.matches(HEADING) && textsIn(child).every(isHeading))
          child.remove();
      }
    }
  }

  /** Takes a block out, with the heading that has nothing else below it. */
  #drop(block: Element): void {
    const saved = this.#worthKeepingIn(block);
    const [heading, next] = [block.previousElementSibling, block.nextElementSibling];
    const headsNothing = saved.length === 0 && heading?.matches(HEADING) && (!next || next.matches(HEADING));
    if (headsNothing && heading !== this.#title) heading?.remove();
    block.replaceWith(...saved.flatMap((part) => [part, " "]));
  }

  /** Whether it is kept with all its links: a post, a table of data, an alert, or the index that the page is for. */
  #isWhole(element: Element): boolean {
    const isIndex = this.#sizeOf(element).links > this.#sizeOf(this.#body).text * MOST_OF_PAGE;
    return (
      element.matches("[role=alert]") ||
      !isLayout(element) ||
      this.#isPost(element) ||
      (isIndex && element.matches("ul,ol,dl"))
    );
  }

  #isLinksInArticle(element: Element): boolean {
    const { text, links, kept, linkCount } = this.#sizeOf(element);
    if (!element.matches(BLOCK) || links <= text * MAX_LINKS.inArticle || kept > text / 2) return false;
    const before = element.previousElementSibling;
    const isIntroduced = before && (before.matches(HEADING) || /[:：]$/.test(squeezed(before)));
    return !isIntroduced && !element.closest("li,dl,p") && linkCount > 1 && !element.querySelector("pre,th");
  }

  /** For an element outside the article's own. */
  #isBoilerplate(element: Element): boolean {
    const { text, links, kept, linkCount } = this.#sizeOf(element);
    if (element.closest(`p,${HEADING}`) || links > this.#sizeOf(this.#body).text * MOST_OF_PAGE) return false;
    if (this.#isTeaser(element) && text < MIN_ARTICLE) return !this.#isLikeArticle(element);
    if (this.#isAboveTitle(element)) return kept < text / 2;
    // One link may be the name of an author, unless it stands by itself beside the article.
    const isBlock =
      (element.matches(BLOCK) && linkCount > 1) ||
      (element.parentElement?.contains(this.#core) && this.#isAlone(element));
    return !!isBlock && links > text * MAX_LINKS.around;
  }

  #isAboveTitle(element: Element): boolean {
    return this.#title !== undefined && isBefore(element, this.#title) && !element.closest("article");
  }

  /** Whether a sibling of the same kind holds the article, as on a blog's front page. */
  #isLikeArticle(element: Element): boolean {
    return [...(element.parentElement?.children ?? [])].some(
      (other) => other.contains(this.#core) && isSameKind(other, element),
    );
  }

  /** A link or a line that is not part of a longer text. */
  #isAlone(element: Element): boolean {
    return ![element.previousSibling, element.nextSibling].some(
      (node) => node instanceof Text && squeezed(node).length > 2,
    );
  }

  /** One of several blocks of a kind, or an `<article>`, with text of its own. A teaser's heading leads to its text. */
  #isPost(element: Element): boolean {
    if (!element.matches(`li,${BLOCK}`) || (this.#isTeaser(element) && !this.#isLikeArticle(element))) return false;
    const hasSentence = (post: Element): boolean =>
      textsIn(post).some((text) => squeezed(text).length >= MIN_SENTENCE && !text.parentElement?.closest("a"));
    if (element.matches("article,[role=article]")) return this.#sizeOf(element).links < this.#sizeOf(element).text;
    const isPeer = (other: Element | null): other is Element =>
      other !== null && isSameKind(other, element) && other.childElementCount > 1;
    const peers = [element.previousElementSibling, element.nextElementSibling].filter(isPeer);
    const { text, links } = this.#sizeOf(element);
    return (
      element.classList.length > 0 &&
      peers.length > 0 &&
      links < text * MAX_LINKS.inArticle &&
      [element, ...peers].some(hasSentence)
    );
  }

  #isTeaser(element: Element): boolean {
    const heading = element.querySelector(HEADING);
    if (!heading) return false;
    const { text, links } = this.#sizeOf(heading);
    return links >= MIN_SENTENCE && links > text * MAX_LINKS.inArticle;
  }

  /** Alerts, posts, frames and the controls that show more text, in a block that is otherwise left out. */
  #worthKeepingIn(element: Element): Element[] {
    if (element.matches("[role=alert]")) return [element];
    if (element.matches(AROUND_ARTICLE)) return [];
    const isFrame = element.childElementCount === 0 && element.textContent.startsWith(FRAME_MARK);
    const isAfterStart = !isBefore(element, this.#title ?? this.#core);
    if (isAfterStart && (isFrame || element.matches("[data-expander]") || this.#isPost(element))) return [element];
    return [...element.children].flatMap((child) => this.#worthKeepingIn(child));
  }
}

/** Cuts the copy down to its article, and tells by how many characters. Undefined when it is left as it is. */
export function keepArticle(copy: Document, isAskedFor: boolean): number | undefined {
  copy.body.normalize();
  const kept = articleTexts(copy);
  if (!kept) return undefined;
  const article = new Article(copy.body, kept);
  if (isAskedFor) return article.prune();
  return (article.length >= MIN_ARTICLE && article.prune()) || undefined;
}
