import type { Pass } from "../../dom/pass.ts";
import { builtIn, closest, ownElements, parentOf } from "../../dom/tree.ts";
import { Echoes } from "./echoes.ts";
import { isAlert, isLive, Region } from "./region.ts";
import type { Outlet } from "./source.ts";
import { fixedBoxesIn, fixedBoxOf } from "./toast-shape.ts";

/** What has changed in the document since the last look. */
export interface Changed {
  /** Nodes that were added, and text nodes that were rewritten. */
  added: Set<Node>;
  /** Elements that lost a child, and got none for it. */
  emptied: Set<Node>;
  /** Elements whose attributes changed, or whose animation ended. */
  restyled: Set<Node>;
}

/** Asking for styles is the costly part, so only this many of the changed elements are checked for being fixed. */
const MAX_STYLED = 40;

/** How many elements at the top of the page, and of a new subtree, are checked for it. */
const TOP_ELEMENTS = { page: 300, subtree: 12 };

/** The document's live regions and fixed boxes, and which of them a change concerns. */
export class Regions {
  readonly #outlet: Outlet;
  readonly #echoes: Echoes;
  readonly #regions = new Map<Element, Region>();

  constructor(outlet: Outlet) {
    this.#outlet = outlet;
    this.#echoes = new Echoes(outlet);
  }

  /** Of the regions that were there before they were watched, only alerts are news. */
  adopt(live: Element[], pass: Pass): void {
    for (const element of live) this.#add(element)?.look([element], !isAlert(element), pass);
  }

  start(live: Element[], pass: Pass): void {
    this.adopt(live, pass);
    for (const box of document.body ? fixedBoxesIn(document.body, TOP_ELEMENTS.page, pass) : [])
      this.#addBox(box)?.look([], true, pass);
  }

  /** `live` are the elements that may have become live regions. */
  look({ added, emptied, restyled }: Changed, live: Element[], pass: Pass): void {
    const newNodes = [...added].filter((node) => node.isConnected && !ownElements.has(node));
    const fresh = new Set<Region>();
    const lookAtNew = (region: Region | undefined, isNews: (element: Element) => boolean): void => {
      if (!region) return;
      fresh.add(region);
      region.look([region.element], !isNews(region.element), pass);
    };
    for (const element of live)
      lookAtNew(this.#add(element), () => isAlert(element) || cameAlone(element, added) || !!fixedBoxOf(element, pass));
    for (const box of boxesAround(newNodes, restyled, pass)) lookAtNew(this.#addBox(box), () => cameAlone(box, added));

    const touched = this.#touchedBy([...newNodes, ...emptied, ...restyled], added);
    for (const [element, region] of this.#regions) {
      if (!element.isConnected) this.#regions.delete(element);
      const inside = touched.get(region);
      if (fresh.has(region)) continue;
      if (inside || !element.isConnected) region.look(inside ?? [], false, pass);
      // What is shown along with a part of the page is no news, unless it is an alert or floats over the page.
      else if (restyled.size > 0 && element.hasChildNodes() && closest(element, (outer) => restyled.has(outer)))
        region.look([], !isAlert(element) && !fixedBoxOf(element, pass), pass);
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

  #add(element: Element): Region | undefined {
    if (!isLive(element) || this.#regions.get(element)?.isLive) return undefined;
    const region = new Region(element, this.#outlet);
    this.#regions.set(element, region);
    return region;
  }

  #addBox(box: Element): Region | undefined {
    if (this.#regions.has(box) || closest(box, isLive)) return undefined;
    const region = new Region(box, this.#outlet);
    this.#regions.set(box, region);
    return region;
  }
}

/** The fixed boxes that changed nodes are in, or that new ones bring. Of many siblings only the last count. */
function boxesAround(newNodes: Node[], restyled: Set<Node>, pass: Pass): Set<Element> {
  const few = (nodes: Node[]): Node[] =>
    [...Map.groupBy(nodes, ({ parentNode }) => parentNode).values()]
      .flatMap((siblings) => (siblings.length > MAX_STYLED / 4 ? siblings.slice(-2) : siblings))
      .slice(-MAX_STYLED);
  const boxes = new Set<Element>();
  const fewNew = few(newNodes);
  for (const node of [...fewNew, ...few([...restyled])]) {
    const element = node instanceof Element ? node : parentOf(node);
    const around = element && fixedBoxOf(element, pass);
    if (around) boxes.add(around);
  }
  for (const node of fewNew)
    if (node instanceof Element) for (const box of fixedBoxesIn(node, TOP_ELEMENTS.subtree, pass)) boxes.add(box);
  return boxes;
}

/** Whether all of an element's text is new, and did not come as a part of something larger. */
function cameAlone(element: Element, added: Set<Node>): boolean {
  const lengthOf = ({ textContent }: Node): number => textContent?.replace(/\s/g, "").length ?? 0;
  const root = closest(element, (outer) => added.has(outer));
  if (root) return root.shadowRoot !== null || lengthOf(root) <= lengthOf(element);
  const inside = [...added].filter((node) => builtIn(element, "contains").call(element, node));
  return inside.reduce((sum, node) => sum + lengthOf(node), 0) >= lengthOf(element);
}
