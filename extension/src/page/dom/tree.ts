/** The flat tree: the document as it is rendered, through open and closed shadow roots and their slots. */

const SHADOW_HOSTS = new Set(
  "article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span".split(" "),
);

/** Tabrein's own elements. No walk, target or change count includes them. */
export const ownElements = new WeakSet<Node>();

/** Looking up a closed shadow root is slow, so each result is cached until `recheckShadowRoots`. */
let closedRoots = new WeakMap<Element, ShadowRoot | null>();

let onRoot: (root: ShadowRoot) => void = () => {};

export function watchShadowRoots(listener: (root: ShadowRoot) => void): void {
  onRoot = listener;
}

export function recheckShadowRoots(): void {
  closedRoots = new WeakMap();
}

export function shadowOf(element: Element): ShadowRoot | null {
  const tag = element.localName;
  const isCustom = tag.includes("-");
  if (!isCustom && !SHADOW_HOSTS.has(tag)) return null;
  const root = element.shadowRoot ?? closedRootOf(element, isCustom);
  if (root) onRoot(root);
  return root;
}

function closedRootOf(element: Element, custom: boolean): ShadowRoot | null {
  const known = closedRoots.get(element);
  if (known !== undefined) return known;
  if (!(element instanceof HTMLElement) || ownElements.has(element)) return null;
  const root = chrome.dom.openOrClosedShadowRoot(element) ?? null;
  // A custom element may get its shadow root later, when it is defined, so a missing one is not cached.
  if (root || !custom) closedRoots.set(element, root);
  return root;
}

export function matches(element: Element, selector: string): boolean {
  return Element.prototype.matches.call(element, selector);
}

/** `element.closest`, which stays inside the element's own root. */
export function enclosing<Tag extends keyof HTMLElementTagNameMap>(
  element: Element,
  tag: Tag,
): HTMLElementTagNameMap[Tag] | null;
export function enclosing(element: Element, selector: string): Element | null;
export function enclosing(element: Element, selector: string): Element | null {
  return Element.prototype.closest.call(element, selector);
}

export function parentOf(node: Node): Element | null {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const root = shadowOf(parent);
  if (!root) return parent;
  const open = node instanceof Element || node instanceof Text ? node.assignedSlot : null;
  return open ?? [...root.querySelectorAll("slot")].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

export function childrenOf(element: Element): Node[] {
  const assigned =
    element.localName === "slot" && element instanceof HTMLSlotElement ? element.assignedNodes() : undefined;
  if (assigned?.length) return assigned;
  const children: Node[] = [];
  const holder = shadowOf(element) ?? element;
  for (let child = holder.firstChild; child; child = child.nextSibling)
    if (!ownElements.has(child)) children.push(child);
  return children;
}

/** The element itself or its nearest ancestor that passes the test. */
export function closest(start: Element | null, test: (element: Element) => boolean): Element | undefined {
  for (let element = start; element; element = parentOf(element)) if (test(element)) return element;
  return undefined;
}

export function contains(outer: Element, inner: Element | null): boolean {
  if (Node.prototype.contains.call(outer, inner)) return true;
  return inner?.getRootNode() !== outer.getRootNode() && closest(inner, (element) => element === outer) !== undefined;
}

export type Root = Document | ShadowRoot;

export function allRoots(): Root[] {
  const roots: Root[] = [document];
  for (const root of roots) {
    const elements = root.querySelectorAll("*");
    for (let index = 0, { length } = elements; index < length; index++) {
      const shadow = shadowOf(elements[index] as Element);
      if (shadow) roots.push(shadow);
    }
  }
  return roots;
}

export function elementAt(x: number, y: number): Element | null {
  return deepest((root) => root.elementsFromPoint(x, y).find((element) => !ownElements.has(element)) ?? null);
}

export function focusedElement(): Element | null {
  return deepest((root) => root.activeElement);
}

function deepest(pick: (root: Root) => Element | null): Element | null {
  let element = pick(document);
  for (let root = element && shadowOf(element); root; root = shadowOf(element)) {
    const inner = pick(root);
    if (!inner || inner.getRootNode() !== root) break;
    element = inner;
  }
  return element;
}

/** The elements that an attribute such as `aria-labelledby` names. */
export function referencedBy(element: Element, attribute: string): Element[] {
  const ids = element.getAttribute(attribute);
  if (!ids) return [];
  const root = element.getRootNode();
  if (!(root instanceof Document || root instanceof ShadowRoot)) return [];
  return ids.split(/\s+/).flatMap((id) => root.getElementById(id) ?? []);
}

export const pageScroller = (): Element => document.scrollingElement ?? document.documentElement;

/** For sorting. What is in a shadow root stands where its host does. */
export function inDocumentOrder(one: Element, other: Element): number {
  const hostsOf = (element: Element): Element[] => {
    const root = element.getRootNode();
    return root instanceof ShadowRoot ? [...hostsOf(root.host), element] : [element];
  };
  const [ours, theirs] = [hostsOf(one), hostsOf(other)];
  const level = ours.findIndex((each, at) => each !== theirs[at]);
  const [a, b] = [ours[level], theirs[level]];
  if (!a || !b) return ours.length - theirs.length;
  return a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1;
}
