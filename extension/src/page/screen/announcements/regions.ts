import type { Pass } from "../../dom/pass.ts";
import { closest, ownElements, parentOf } from "../../dom/tree.ts";
import { Echoes } from "./echoes.ts";
import { isNoticeShaped, noticesIn } from "./notice-shape.ts";
import { Redraw } from "./redraw.ts";
import { isAlert, isLive, LIVE, Region, type RegionKind } from "./region.ts";
import { ANSWER_MS, type Outlet } from "./source.ts";
import { atEnds, fixedBoxesIn, fixedBoxOf, isBar } from "./toast-shape.ts";

/** What has changed in the document since the last look. */
export interface Changed {
  /** Nodes that were added, and text nodes that were rewritten. */
  added: Set<Node>;
  removed: Set<Node>;
  /** Elements that lost a child, and got none for it. */
  emptied: Set<Node>;
  /** Elements whose attributes changed, or whose animation ended. */
  restyled: Set<Node>;
}

/** Asking for styles is the costly part, so only this many of the changed elements are checked for being fixed. */
const MAX_STYLED = 40;

/** How many elements are searched at the top of the page or of what an action has drawn, and of what comes by itself. */
const TOP_ELEMENTS = { page: 300, background: 40 };

/** A text that is written into an empty notice is at most this deep in it. */
const NOTICE_DEPTH = 3;

/** The document's live regions, fixed boxes and notices, and which of them a change concerns. */
export class Regions {
  readonly #outlet: Outlet;
  readonly #echoes: Echoes;
  readonly #regions = new Map<Element, Region>();
  readonly #offered = new WeakSet<Element>();

  constructor(outlet: Outlet) {
    this.#outlet = outlet;
    this.#echoes = new Echoes(outlet);
  }

  /** Of the regions that were there before they were watched, only alerts are news. */
  adopt(live: Element[], pass: Pass): void {
    for (const element of live)
      if (this.#isUnknown(element, "live"))
        this.#add(element, "live").look({ added: [element], isQuiet: !isAlert(element) }, pass);
  }

  start(live: Element[], pass: Pass): void {
    this.adopt(live, pass);
    for (const box of fixedBoxesIn(document.body ? [document.body] : [], TOP_ELEMENTS.page, pass))
      if (this.#isUnknown(box, "toast")) this.#add(box, "toast").look({ isQuiet: true }, pass);
    this.offerNotices(pass);
  }

  /** Hands the worker the notices that came with the document, except alerts, which are told anyway. */
  offerNotices(pass: Pass): void {
    for (const notice of noticesIn(document.body ? [document.body] : [], TOP_ELEMENTS.page, pass)) {
      const isTold = closest(notice, isAlert) || [...notice.querySelectorAll(LIVE)].some(isAlert);
      if (isTold || this.#offered.has(notice)) continue;
      this.#offered.add(notice);
      const isOwn = this.#isUnknown(notice, "notice") && !fixedBoxOf(notice, pass);
      (isOwn ? this.#add(notice, "notice") : new Region(notice, "notice", this.#outlet)).offer(pass);
    }
  }

  /** `live` are the elements that may have become live regions. */
  look({ added, removed, emptied, restyled }: Changed, live: Element[], pass: Pass): void {
    const newNodes = [...added].filter((node) => node.isConnected && !ownElements.has(node));
    const redraw = new Redraw(added, removed);
    const isAnswer = Date.now() - this.#outlet.inputAt < ANSWER_MS;
    const gone = [...this.#regions.values()].filter(({ element }) => !element.isConnected);
    const fresh = new Set<Region>();
    const lookAtNew = (element: Element, kind: RegionKind, isNews: () => boolean): void => {
      if (!this.#isUnknown(element, kind)) return;
      const redrawn = this.#takeOver(element, kind, gone);
      const region = redrawn ?? this.#add(element, kind);
      fresh.add(region);
      // A box of the same make may be another part of another screen.
      const isSame = redrawn && (kind === "toast" || !redraw.isNew(element) || redraw.isOnSameScreen(element));
      region.look({ added: [element], isQuiet: !isSame && !isNews(), isAlone: redraw.isAllOf(element) }, pass);
    };
    const isNewNotice = (element: Element): boolean => redraw.isNew(element) && redraw.isOnSameScreen(element);
    for (const element of live)
      lookAtNew(
        element,
        "live",
        () =>
          isAlert(element) ||
          redraw.cameAlone(element) ||
          !!fixedBoxOf(element, pass) ||
          (isAnswer && isNewNotice(element)),
      );
    const budget = TOP_ELEMENTS[isAnswer ? "page" : "background"];
    const fewNew = few(newNodes);
    for (const box of boxesAround(fewNew, few([...restyled]), budget, pass))
      lookAtNew(box, "toast", () => redraw.isNew(box) && (redraw.cameAlone(box) || (isAnswer && !isBar(box, pass))));
    for (const notice of isAnswer || gone.length > 0 ? noticesAround(fewNew, budget, pass) : [])
      if (this.#isOwnMessage(notice, pass)) lookAtNew(notice, "notice", () => isAnswer && isNewNotice(notice));

    const touched = this.#touchedBy([...newNodes, ...emptied, ...restyled], added);
    for (const [element, region] of this.#regions) {
      if (!element.isConnected) this.#regions.delete(element);
      const inside = touched.get(region);
      if (fresh.has(region)) continue;
      if (inside || !element.isConnected) {
        const isQuiet = region.kind === "notice" && !isAnswer;
        region.look({ added: inside, isQuiet, isAlone: !!inside?.length && redraw.isAllOf(element) }, pass);
      }
      // What is shown along with a part of the page is no news, unless it is an alert or floats over the page.
      else if (restyled.size > 0 && element.hasChildNodes() && closest(element, (outer) => restyled.has(outer)))
        region.look({ isQuiet: !isAlert(element) && !fixedBoxOf(element, pass) }, pass);
      if (inside?.length && region.isLive && !region.showsText) this.#echoes.noteHidden(element);
    }
    this.#echoes.look(newNodes, pass);
  }

  /** The nearest region around each node, with those of its nodes that are new. */
  #touchedBy(nodes: Node[], added: Set<Node>): Map<Region, Node[]> {
    const touched = new Map<Region, Node[]>();
    if (this.#regions.size === 0) return touched;
    const nearest = new Map<Element, Region | undefined>();
    for (const node of nodes) {
      const climbed: Element[] = [];
      const top = closest(
        node instanceof Element ? node : parentOf(node),
        (element) => climbed.push(element) > 0 && (nearest.has(element) || this.#regions.has(element)),
      );
      const region = top && (this.#regions.get(top) ?? nearest.get(top));
      for (const element of climbed) nearest.set(element, region);
      if (!region) continue;
      const inside = touched.get(region) ?? [];
      if (added.has(node)) inside.push(node);
      touched.set(region, inside);
    }
    return touched;
  }

  #isUnknown(element: Element, kind: RegionKind): boolean {
    if (kind === "live") return isLive(element) && !this.#regions.get(element)?.isLive;
    return !this.#regions.has(element) && !closest(element, isLive);
  }

  /** A fixed box that is no toast, such as a dialog, may have a notice in it. The dialog's own panel is none. */
  #isOwnMessage(notice: Element, pass: Pass): boolean {
    const box = fixedBoxOf(notice, pass);
    return (
      !box || (this.#regions.get(box)?.isLasting !== false && box.textContent.trim() !== notice.textContent.trim())
    );
  }

  #add(element: Element, kind: RegionKind): Region {
    const region = new Region(element, kind, this.#outlet);
    this.#regions.set(element, region);
    return region;
  }

  /** Moves the region of an element that has gone to the one that was drawn in its place. */
  #takeOver(element: Element, kind: RegionKind, gone: Region[]): Region | undefined {
    const alike = gone.filter((region) => !region.element.isConnected && region.isLike(element, kind));
    const region = alike.find((other) => other.element.textContent === element.textContent) ?? alike.at(-1);
    if (!region) return undefined;
    this.#regions.delete(region.element);
    region.element = element;
    this.#regions.set(element, region);
    return region;
  }
}

/** Of many siblings only the first and the last count. */
function few(nodes: Node[]): Node[] {
  const elementOrText = nodes.filter((node) => node instanceof Element || /\S/.test(node.nodeValue ?? ""));
  return [...Map.groupBy(elementOrText, ({ parentNode }) => parentNode).values()].flatMap(atEnds).slice(-MAX_STYLED);
}

const elementOf = (node: Node): Element | null => (node instanceof Element ? node : parentOf(node));

/** The fixed boxes that changed nodes are in, or that new ones bring. */
function boxesAround(newNodes: Node[], restyled: Node[], budget: number, pass: Pass): Set<Element> {
  const around = [...newNodes, ...restyled]
    .map(elementOf)
    .flatMap((element) => (element && fixedBoxOf(element, pass)) ?? []);
  return new Set([
    ...around,
    ...fixedBoxesIn(
      newNodes.filter((node) => node instanceof Element),
      budget,
      pass,
    ),
  ]);
}

/** The notices that new nodes are in, or that they bring. */
function noticesAround(newNodes: Node[], budget: number, pass: Pass): Set<Element> {
  const around = newNodes.flatMap((node) => {
    let depth = 0;
    const outer = closest(parentOf(node), (element) => ++depth > NOTICE_DEPTH || isNoticeShaped(element, pass));
    return outer && depth <= NOTICE_DEPTH ? outer : [];
  });
  return new Set([
    ...around,
    ...noticesIn(
      newNodes.filter((node) => node instanceof Element),
      budget,
      pass,
    ),
  ]);
}
