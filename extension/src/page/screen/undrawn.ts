/** Lists, grids and editors that draw only the part that is in view. */

import { boxOf, cutsOverflow, displayOf, type Pass, perPass, styleOf } from "../dom/pass.ts";
import { childrenOf, closest, matches, pageScroller, parentOf } from "../dom/tree.ts";
import { sidesByThumb } from "./drawn-scrollbar.ts";
import type { OutlineNode } from "./node.ts";

/** What a grid or a list says of its own size, if that is more than it has drawn. */
export function declaredRest(element: Element, role: string, pass: Pass): string | undefined {
  const isGrid = /^(?:table|grid|treegrid)$/.test(role);
  if (isGrid) {
    const rows = share(element, "aria-rowindex", element.getAttribute("aria-rowcount"), "rows");
    const columns = share(element, "aria-colindex", element.getAttribute("aria-colcount"), "columns");
    const areHidden = columns !== undefined && !keepsRoomForColumns(element, pass);
    const undrawn = [rows, !areHidden && columns].filter(Boolean).join(" and ");
    const notes = [
      undrawn && `only ${undrawn} are drawn; \`scroll\` or \`table --all\` gets more`,
      areHidden && `${columns} are shown; the app has switched the others off`,
    ];
    return notes.filter(Boolean).join("; ") || undefined;
  }
  // The items of a tree are numbered within their branch.
  if (!/^(?:list|listbox|feed|menu)$/.test(role)) return undefined;
  const size = element.querySelector("[aria-setsize]")?.getAttribute("aria-setsize") ?? null;
  const items = share(element, "aria-posinset", size, "items");
  return items && `only ${items} are drawn; \`scroll\` gets more`;
}

/** Less than this is borders and a scroll bar. */
const MIN_COLUMN_WIDTH = 40;

/** Whether the grid scrolls sideways over more than its widest row has cells for. */
const keepsRoomForColumns = perPass((grid: Element, pass): boolean => {
  const rows = [...grid.querySelectorAll("[role=row],tr")].slice(0, 50).map((row) => {
    const cells = [...row.querySelectorAll("[aria-colindex]:not([aria-colindex] *)")];
    return { row, width: cells.reduce((sum, cell) => sum + boxOf(cell, pass).width, 0) };
  });
  const widest = rows.toSorted((a, b) => b.width - a.width)[0];
  const view = closest(
    widest?.row ?? grid,
    (outer) => cutsOverflow(outer, pass) && outer.scrollWidth > outer.clientWidth + 1,
  );
  return view !== undefined && view.scrollWidth - (widest?.width ?? 0) > MIN_COLUMN_WIDTH;
});

function share(element: Element, indexAttribute: string, size: string | null, noun: string): string | undefined {
  const total = Number(size);
  if (!Number.isInteger(total) || total === 0) return undefined;
  const drawn = new Set(
    [...element.querySelectorAll(`[${indexAttribute}]`)].map((part) => part.getAttribute(indexAttribute)),
  ).size;
  if (drawn === 0 || (total > 0 && drawn >= total)) return undefined;
  return total > 0 ? `${drawn} of ${total} ${noun}` : `${drawn} ${noun}`;
}

/** On which sides of what is drawn there is more. */
export interface Sides {
  above: boolean;
  below: boolean;
}

/** For a grid or a list that numbers its items. A feed is a list that may go on, unless it says that it does not. */
export function declaredSides(element: Element, role: string): Sides | undefined {
  const isGrid = /^(?:table|grid|treegrid)$/.test(role);
  if (!isGrid && !/^(?:list|listbox|feed)$/.test(role)) return undefined;
  const size = isGrid ? element.ariaRowCount : element.querySelector("[aria-setsize]")?.ariaSetSize;
  if (!size) return role === "feed" ? { above: false, below: true } : undefined;
  const attribute = isGrid ? "aria-rowindex" : "aria-posinset";
  const drawn = new Set(
    [...element.querySelectorAll(`[${attribute}]`)].map((item) => Number(item.getAttribute(attribute))),
  );
  const last = drawn.values().reduce((most, index) => Math.max(most, index), 0);
  return drawn.size > 0
    ? someOf({ above: drawn.size < last, below: Number(size) < 0 || last < Number(size) })
    : undefined;
}

const someOf = (sides: Sides): Sides | undefined => (sides.above || sides.below ? sides : undefined);

const MIN_LINES = 3;

/** Empty room of less than this is a margin. */
const MIN_ROOM = 100;

/** Content of up to this many views may only fill the view. */
const MIN_VIEWS = 1.25;

const PICTURE = "img,svg,canvas,video,iframe,embed,object,input,textarea";

/** Whether the element keeps room for lines that it has not drawn, and no note in it says so yet. */
export function hasUndrawnRoom(element: Element, inner: OutlineNode[], pass: Pass): boolean {
  return (
    inner.length >= MIN_LINES && undrawnSides(element, pass) !== undefined && !inner.some(({ kind }) => kind === "note")
  );
}

/** Where a list keeps empty room: by a height or a padding of its own, or with empty children that have a height. */
export function undrawnSides(element: Element, pass: Pass): Sides | undefined {
  if (displayOf(element, pass) === "inline") return undefined;
  const box = boxOf(element, pass);
  if (box.height < MIN_ROOM || !(element instanceof HTMLElement)) return undefined;
  const area = scrollerOf(element, pass);
  const view = area === pageScroller() ? innerHeight : area.clientHeight;
  const isArea = area === element && area !== pageScroller();
  const [top, height] = isArea ? [box.top - element.scrollTop, element.scrollHeight] : [box.top, box.height];
  if (height < MIN_VIEWS * view) return sidesByThumb(element, pass);
  const children = shownChildren(element, pass);
  const holder = keepsRoom(element, isArea, pass) ? element : children.find((child) => isSpacer(child, pass));
  if (!holder) return undefined;
  const { boxes, hasItems } = drawnIn(element, MIN_VIEWS * view, pass);
  if (!hasItems) return undefined;
  // A style sheet does not know how many items there are, so the room that it keeps is more often decoration.
  const least = holder.hasAttribute("style") || holder.localName === "tr" ? MIN_ROOM : view;
  const gaps: [top: number, bottom: number][] = [];
  let reached = top;
  for (const drawn of boxes.sort((a, b) => a.top - b.top)) {
    if (drawn.top - reached >= (reached === top ? least : view / 2)) gaps.push([reached, drawn.top]);
    reached = Math.max(reached, drawn.bottom);
  }
  if (top + height - reached >= least) gaps.push([reached, top + height]);
  const viewTop = area === pageScroller() ? 0 : boxOf(area, pass).top;
  const isAbove = ([start, end]: [number, number]): boolean => end < top + height && start + end < 2 * viewTop + view;
  return someOf({ above: gaps.some(isAbove), below: !gaps.every(isAbove) });
}

/** The element itself or the nearest one around it that has more than it shows, or else the page. */
export const scrollerOf = perPass((element: Element, pass): Element => {
  const parent = parentOf(element);
  if (!parent) return pageScroller();
  const scrolls = cutsOverflow(element, pass) && element.scrollHeight > MIN_VIEWS * element.clientHeight;
  const isPage = element === document.body && !cutsOverflow(parent, pass);
  return scrolls && !isPage && element.clientHeight > 0 ? element : scrollerOf(parent, pass);
});

/** A column that is stretched to the height of the one beside it has no height of its own. */
function hasOwnHeight(element: Element, pass: Pass): boolean {
  const style = element.computedStyleMap();
  return ["height", "min-height"].some((property) => {
    const length = style.get(property);
    return length instanceof CSSUnitValue && length.unit === "px" && length.value > 0.9 * boxOf(element, pass).height;
  });
}

function keepsRoom(element: Element, isArea: boolean, pass: Pass): boolean {
  const { paddingTop, paddingBottom } = styleOf(element, pass);
  const isPadded = [paddingTop, paddingBottom].some((padding) => Number.parseFloat(padding) >= MIN_ROOM);
  return isPadded || (!isArea && hasOwnHeight(element, pass));
}

function isSpacer(element: Element, pass: Pass): boolean {
  if (boxOf(element, pass).height < MIN_ROOM || hasContent(element, pass)) return false;
  return [element, element.firstElementChild].some((part) => part && hasOwnHeight(part, pass));
}

function shownChildren(element: Element, pass: Pass): Element[] {
  return childrenOf(element).flatMap((child) => {
    if (!(child instanceof Element) || displayOf(child, pass) === "none") return [];
    return displayOf(child, pass) === "contents" ? shownChildren(child, pass) : child;
  });
}

const hasOwnContent = (element: Element, pass: Pass): boolean =>
  matches(element, PICTURE) ||
  childrenOf(element).some((child) => child instanceof Text && /\S/.test(child.data)) ||
  styleOf(element, pass).backgroundImage.startsWith("url");

const hasContent = perPass(
  (element: Element, pass): boolean =>
    hasOwnContent(element, pass) || shownChildren(element, pass).some((child) => hasContent(child, pass)),
);

/** The boxes that have something in them, and whether some are alike. A tall or a flat one counts by its parts. */
function drawnIn(element: Element, maxHeight: number, pass: Pass): { boxes: DOMRect[]; hasItems: boolean } {
  const drawn = { boxes: [] as DOMRect[], hasItems: false };
  const visit = (outer: Element): void => {
    const children = shownChildren(outer, pass).filter((child) => hasContent(child, pass));
    drawn.hasItems ||= children.some((child, index) => child.localName === children[index + 1]?.localName);
    for (const child of children) {
      const box = boxOf(child, pass);
      const isWhole = hasOwnContent(child, pass) || scrollerOf(child, pass) === child;
      if (isWhole || (box.height > 0 && box.height <= maxHeight)) drawn.boxes.push(box);
      if (isWhole) continue;
      // An item may be taller than the view, and its own padding is no room for others.
      if (box.height > maxHeight && child.localName === children[0]?.localName && children.length > 2)
        drawn.boxes.push(box);
      else if (box.height === 0 || box.height > maxHeight || children.length === 1) visit(child);
    }
  };
  visit(element);
  return drawn;
}

/** An editor keeps the room of the lines that it has not drawn with an empty spacer. */
export function hasSpacer(editor: Element, pass: Pass): boolean {
  return [...editor.children].some(
    (child) =>
      child instanceof HTMLElement && isSizedByScript(child) && !child.firstChild && boxOf(child, pass).height > 50,
  );
}

function isSizedByScript(element: HTMLElement): boolean {
  if (!element.hasAttribute("style")) return false;
  const { height, paddingTop, paddingBottom } = element.style;
  return [height, paddingTop, paddingBottom].some((length) => length.endsWith("px"));
}
