/**
 * Takes the boilerplate out of the copy of a page. Readability only tells where the article is: its own result would
 * also lose replies, tables and whole sections. What goes is landmarks such as navigation, and blocks made of links.
 */
import { Readability } from "@mozilla/readability";
import { FRAME_MARK } from "../../common/page-api.ts";
import { isLayout } from "./tidy.ts";

const NAVIGATION = "nav,[role=navigation],[role=search],[role=menubar],[role=toolbar]";
const AROUND_ARTICLE = `${NAVIGATION},aside,[role=banner],[role=contentinfo],[role=complementary],:is(header,footer):not(article *)`;
const HEADING = "h1,h2,h3,h4,h5,h6";
const BLOCK = "div,section,article,aside,header,footer,main,nav,ul,ol,figure,table,tbody,tr,td";

/** A page with less running text than this is no article, unless one was asked for. */
const MIN_ARTICLE = 500;

/** A text of this length is a sentence, and no label. */
const MIN_SENTENCE = 25;

/** The share of Readability's sentences that the article's element has. */
const CORE_SHARE = 0.9;

/** A block is made of links when they are more than this share of its text. */
const MAX_LINKS = { inArticle: 0.6, around: 0.3 };

/** A block with this share of all text is what the page is for, such as a table of contents. */
const MOST_OF_PAGE = 0.75;

interface Size {
  text: number;
  links: number;
  /** The text that Readability has kept, and the part of it that is in sentences. */
  kept: number;
  keptSentences: number;
}

const squeezed = (node: Node): string => node.textContent?.replace(/\s+/g, "") ?? "";

const isSameKind = (a: Element, b: Element): boolean =>
  a.localName === b.localName && a.classList[0] === b.classList[0];

function textsIn(root: Node): Node[] {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const texts: Node[] = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  return texts;
}

class Article {
  readonly #body: HTMLElement;
  readonly #sizes = new Map<Element, Size>();
  readonly #core: Element;
  readonly #title: Element | undefined;

  constructor(body: HTMLElement, kept: Set<string>) {
    this.#body = body;
    this.#measure(body, kept, false);
    const least = this.#sizeOf(body).keptSentences * CORE_SHARE;
    const coreIn = (outer: Element): Element => {
      const inner = [...outer.children].find(
        (child) => child.matches(BLOCK) && this.#sizeOf(child).keptSentences > least,
      );
      return inner ? coreIn(inner) : outer;
    };
    this.#core = coreIn(body);
    const titles = [...body.querySelectorAll("h1")].filter((title) => squeezed(title) !== "");
    this.#title =
      titles.find((title) => this.#core.contains(title)) ?? titles.findLast((title) => this.#isBefore(title));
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
    const size = { text: 0, links: 0, kept: 0, keptSentences: 0 };
    const isLink = isInLink || element.localName === "a";
    for (const child of element.childNodes) {
      const text = child instanceof Element ? "" : squeezed(child);
      const keptLength = kept.has(text) ? text.length : 0;
      const part = child instanceof Element ? this.#measure(child, kept, isLink) : undefined;
      size.text += part?.text ?? text.length;
      size.links += part?.links ?? (isLink ? text.length : 0);
      size.kept += part?.kept ?? keptLength;
      size.keptSentences += part?.keptSentences ?? (keptLength >= MIN_SENTENCE && !isLink ? keptLength : 0);
    }
    this.#sizes.set(element, size);
    return size;
  }

  #sizeOf(element: Element): Size {
    return this.#sizes.get(element) ?? { text: 0, links: 0, kept: 0, keptSentences: 0 };
  }

  #isBefore(element: Element, other: Element = this.#core): boolean {
    return other.compareDocumentPosition(element) === Node.DOCUMENT_POSITION_PRECEDING;
  }

  #pruneIn(outer: Element): void {
    for (const child of [...outer.children]) {
      const leadsToArticle = [this.#core, this.#title].some((part) => part && child.contains(part));
      if (leadsToArticle || !this.#isBoilerplate(child)) {
        if (!leadsToArticle && this.#isPost(child)) continue;
        const { length } = child.textContent;
        this.#pruneIn(child);
        const headsNothing =
          child.textContent.length < length &&
          textsIn(child).every((text) => squeezed(text) === "" || text.parentElement?.closest(HEADING));
        if (headsNothing && !leadsToArticle && !child.matches(HEADING)) child.remove();
        continue;
      }
      const saved = this.#worthKeepingIn(child);
      const heading = child.previousElementSibling;
      const next = child.nextElementSibling;
      if (
        saved.length === 0 &&
        heading?.matches(HEADING) &&
        heading !== this.#title &&
        (!next || next.matches(HEADING))
      )
        heading.remove();
      child.replaceWith(...saved.flatMap((part) => [part, " "]));
    }
  }

  #isBoilerplate(element: Element): boolean {
    const { text, links, kept } = this.#sizeOf(element);
    if (this.#core.contains(element)) {
      if (element.matches(NAVIGATION)) return true;
      const core = this.#sizeOf(this.#core);
      // In an index, the links are the content.
      if (core.links > core.text * MAX_LINKS.around && element.querySelector("li,dt")) return false;
      const before = element.previousElementSibling;
      const isIntroduced = before && (before.matches(HEADING) || /[:：]$/.test(squeezed(before)));
      const isText = !element.matches(BLOCK) || element.closest("li,p") || !isLayout(element) || kept > text / 2;
      return !isText && !isIntroduced && links > text * MAX_LINKS.inArticle && !element.querySelector("pre,th");
    }
    if (element.matches(AROUND_ARTICLE)) return true;
    if (text > this.#sizeOf(this.#body).text * MOST_OF_PAGE) return false;
    if (this.#isPost(element) || !isLayout(element) || element.closest(`p,${HEADING}`)) return false;
    if (this.#isTeaser(element) && text < MIN_ARTICLE) return !this.#isLikeArticle(element);
    if (this.#title && this.#isBefore(element, this.#title) && !element.closest("article")) return kept < text / 2;
    return (
      links > text * MAX_LINKS.around && (element.matches(BLOCK) || (!element.closest("li") && this.#isAlone(element)))
    );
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

  /** Posts, frames and the controls that show more of them, in a block that is otherwise left out. */
  #worthKeepingIn(element: Element): Element[] {
    if (element.matches(AROUND_ARTICLE) || this.#isBefore(element, this.#title)) return [];
    const isFrame = element.childElementCount === 0 && element.textContent.startsWith(FRAME_MARK);
    if (isFrame || element.matches("[data-expander]") || this.#isPost(element)) return [element];
    return [...element.children].flatMap((child) => this.#worthKeepingIn(child));
  }
}

/** Cuts the copy down to its article, and tells by how many characters. Undefined when it is left as it is. */
export function keepArticle(copy: Document, isAskedFor: boolean): number | undefined {
  copy.body.normalize();
  const content = new Readability(copy.cloneNode(true) as Document, { serializer: (node) => node }).parse()?.content;
  if (!content) return undefined;
  const article = new Article(copy.body, new Set(textsIn(content).map(squeezed)));
  if (isAskedFor) return article.prune();
  return (article.length >= MIN_ARTICLE && article.prune()) || undefined;
}
