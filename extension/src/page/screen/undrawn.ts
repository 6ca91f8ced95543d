/** Lists, grids and editors that draw only the part that is in view. */
import { boxOf, cutsOverflow, type Pass, perPass, styleOf } from "../dom/pass.ts";
import { builtIn, closest } from "../dom/tree.ts";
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

const MIN_LINES = 3;

/** Whether a script keeps room in the element for much more than its lines take up. */
export function hasUndrawnRoom(element: Element, inner: OutlineNode[], pass: Pass): boolean {
  if (inner.length < MIN_LINES || !(element instanceof HTMLElement) || element === document.body) return false;
  if (!scrolls(element, pass) && !isSizedByScript(element)) return false;
  const view = viewOfTallContent(element, pass);
  if (view === undefined || inner.some(({ kind }) => kind === "note")) return false;
  const parts = [...inner.map(({ place }) => place), ...element.querySelectorAll("img,svg,canvas,video")];
  const boxes = parts.map((part) => boxOf(part, pass)).filter(({ height }) => height > 0);
  const top = boxes.reduce((least, box) => Math.min(least, box.top), Number.POSITIVE_INFINITY);
  const bottom = boxes.reduce((most, box) => Math.max(most, box.bottom), top);
  return element.scrollHeight - (bottom - top) > 1.25 * view;
}

const scrolls = (element: Element, pass: Pass): boolean => styleOf(element, pass).overflowY !== "visible";

/** The height through which the element's content is seen, if that is at least twice as tall. */
const viewOfTallContent = perPass((element: Element, pass): number | undefined => {
  const view = scrolls(element, pass) ? element.clientHeight : innerHeight;
  return view > 0 && element.scrollHeight >= 2 * view ? view : undefined;
});

/** An editor keeps the room of the lines that it has not drawn with an empty spacer. */
export function hasSpacer(editor: Element, pass: Pass): boolean {
  return [...editor.children].some(
    (child) =>
      child instanceof HTMLElement && isSizedByScript(child) && !child.firstChild && boxOf(child, pass).height > 50,
  );
}

function isSizedByScript(element: HTMLElement): boolean {
  if (!element.hasAttribute("style")) return false;
  const { height, paddingTop, paddingBottom } = builtIn(element, "style");
  return [height, paddingTop, paddingBottom].some((length) => length.endsWith("px"));
}
