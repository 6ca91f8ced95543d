/** Prepares the copy of a page for Markdown, and takes out what would be written as markup without text. */
import { FRAME_MARK } from "../../common/page-api.ts";

const isEmpty = (node: Node): boolean => !/[^\s\u200b-\u200d\ufeff\ue000-\uf8ff]/.test(node.textContent ?? "");

let layouts = new WeakMap<Element, boolean>();

/** Whether the node is in no table, or in one that only lays the page out, as those of old forums do. */
export function isLayout(node: Element): boolean {
  const table = node.closest("table");
  if (!table) return true;
  if (!layouts.has(table))
    layouts.set(
      table,
      table.querySelector("table,pre,blockquote,h1,h2,h3") !== null ||
        table.textContent.includes(FRAME_MARK) ||
        table.querySelector(":is(td,th) + :is(td,th)") === null,
    );
  return layouts.get(table) === true;
}

/**
 * Markdown has no `rowspan`, so a filler cell goes into each spanned row. Otherwise the columns of those rows would
 * shift.
 */
function fillRowSpans(table: Element): void {
  const below: { rows: number; text: string }[] = [];
  for (const row of table.querySelectorAll("tr")) {
    let column = 0;
    for (const next of [...row.children, null]) {
      for (let above = below[column]; above && above.rows > 0; above = below[++column]) {
        above.rows--;
        row.insertBefore(row.ownerDocument.createElement("td"), next).textContent = above.text;
      }
      const [wide = 1, high = 1] = ["colspan", "rowspan"].map((name) => Number(next?.getAttribute(name)) || 1);
      for (const end = column + Math.min(50, wide); next && column < end; column++)
        below[column] = { rows: high - 1, text: isEmpty(next) ? "" : "(as above)" };
    }
  }
}

function tidyTable(table: Element): void {
  if (table.querySelector("[rowspan]")) fillRowSpans(table);
  for (const row of table.querySelectorAll("tr")) if (isEmpty(row)) row.remove();
  const rows = [...table.querySelectorAll("tr")].map((row) => [...row.children]);
  if (!table.querySelector("[colspan]:not([colspan='1'])"))
    for (const column of rows[0]?.keys() ?? [])
      if (rows.every((cells) => isEmpty(cells[column] ?? table))) for (const cells of rows) cells[column]?.remove();
  // Turndown drops an empty cell, which would shift the columns.
  for (const cell of rows.flat()) if (isEmpty(cell)) cell.textContent = "\u200b";
}

function numberItems(list: HTMLOListElement): void {
  const items = [...list.querySelectorAll<HTMLLIElement>(":scope > li")];
  let number = list.reversed && !list.hasAttribute("start") ? items.length : list.start;
  for (const item of items) {
    if (item.hasAttribute("value")) number = item.value;
    item.dataset.number = String(number);
    number += list.reversed ? -1 : 1;
  }
}

/** The node that is written directly before this one, in the same line. */
function inlineBefore(node: Node): Node | undefined {
  const isWrapper = (each: Node | null): each is Node => /^(?:SPAN|B|STRONG|I|EM|SUP)$/.test(each?.nodeName ?? "");
  let before = node.previousSibling as Node | null;
  if (!before) return isWrapper(node.parentNode) ? inlineBefore(node.parentNode) : undefined;
  while (isWrapper(before) && before.lastChild) before = before.lastChild;
  return before;
}

export function tidy(root: HTMLElement): void {
  for (const list of root.querySelectorAll("ol")) numberItems(list);
  for (const element of root.querySelectorAll("li,ul,ol,h1,h2,h3,h4,h5,h6,blockquote,pre,table,a,code,sup"))
    if (isEmpty(element)) element.replaceWith(element.matches("a,code,sup") && element.textContent === "" ? "" : " ");
  for (const table of root.querySelectorAll("table")) if (!isLayout(table)) tidyTable(table);
  // A link in backticks would be taken for code.
  for (const code of root.querySelectorAll("code:has(a)")) {
    for (const link of code.querySelectorAll("a"))
      link.replaceChildren(Object.assign(code.cloneNode(), { textContent: link.textContent }));
    code.replaceWith(...code.childNodes);
  }
  for (const button of root.querySelectorAll("a[data-button]")) {
    button.before(" ");
    button.after(" ");
  }
  root.normalize();
  for (const link of root.querySelectorAll("a")) if (inlineBefore(link)?.nodeName === "A") link.before(" ");
  // A heading is one line, and Markdown's emphasis does not reach over a block.
  for (const block of root.querySelectorAll(":is(h1,h2,h3,h4,h5,h6) :is(div,p,br)"))
    block.replaceWith(" ", ...block.childNodes, " ");
  for (const emphasis of root.querySelectorAll(
    ":is(b,strong,i,em):has(div,p,ul,ol,table,pre),:is(b,strong) :is(b,strong)",
  ))
    emphasis.replaceWith(...emphasis.childNodes);
  // A table may be left with one column.
  layouts = new WeakMap();
}
