/** The columns of a list that is no table: each separate box, link and titled icon that its rows have. */
import { roleOf } from "../../aria/roles.ts";
import { isSecretField, maskText } from "../../aria/secrets.ts";
import { displayOf, type Pass, perPass } from "../../dom/pass.ts";
import { isInline, laidOutChildren, normalizeText, shownText } from "../../dom/text.ts";
import { matches } from "../../dom/tree.ts";
import { hasIllegibleText, isVisibleToUser } from "../../dom/visibility.ts";
import { cellText } from "./cell-text.ts";

/** One text of a row. */
interface Part {
  /** The way to it from the row, which is the same for its like in other rows. */
  slot: string;
  name: string;
  text: string;
}

const SEPARATE = "a[href],button,input,select,textarea,img,svg,time,[title],[aria-label]";

/** More texts than this in one slot are a list of their own, such as tags. */
const MAX_REPEATS = 6;

export const partsOf = perPass((row: Element, pass): Part[] => {
  const parts: Part[] = [];
  const visit = (element: Element, slot: string, outerName: string): void => {
    const name = (element !== row && nameOf(element)) || outerName;
    const children = isSecretField(element, pass) || element.localName === "svg" ? [] : laidOutChildren(element, pass);
    const isSentence = children.some((child) => child instanceof Text && /\S/.test(child.data));
    const isSeparate = (child: Node): child is Element =>
      child instanceof Element &&
      child.localName !== "br" &&
      (!isSentence ||
        !isInline(displayOf(child, pass)) ||
        matches(child, SEPARATE) ||
        child.querySelector(SEPARATE) !== null);
    const boxes = children.filter(isSeparate).filter((child) => displayOf(child, pass) !== "none");
    const before = parts.length;
    // An empty box keeps the place of its column.
    const add = (text: string): void =>
      void parts.push({ slot, name, text: /[\p{L}\p{N}\p{S}]/u.test(text) ? text : "" });
    if (isSentence && boxes[0] && isVisibleToUser(element, pass) && !hasIllegibleText(element, pass)) {
      const own = children.map((child) =>
        child instanceof Text
          ? child.data
          : !isSeparate(child) &&
              child instanceof Element &&
              isVisibleToUser(child, pass) &&
              !hasIllegibleText(child, pass)
            ? shownText(child, pass) || " "
            : " ",
      );
      add(maskText(normalizeText(own.join(""))));
    }
    for (const box of boxes) visit(box, `${slot}>${box.localName}.${box.classList[0] ?? ""}`, name);
    if (parts.slice(before).some(({ text }) => text)) return;
    parts.length = before;
    add(cellText(element, { isHeader: false, peer: undefined }, pass));
  };
  visit(row, "", "text");
  const links = [row, ...row.querySelectorAll("a[href]")].filter((each) => each instanceof HTMLAnchorElement);
  const link = links.find((each) => each.href.startsWith("http") && shownText(each, pass) !== "");
  return link ? [...parts, { slot: "url", name: "url", text: maskText(link.href) }] : parts;
});

/** What the page's source calls a box. A class that a build tool or a style sheet has made up says nothing. */
function nameOf(element: Element): string | undefined {
  const className = element.classList.length <= 3 ? element.classList[0]?.replace(/^.*__/, "") : undefined;
  const role = roleOf(element);
  return (
    element.getAttribute("itemprop") ??
    element.getAttribute("data-label") ??
    (/^[a-z][a-z_-]{2,30}$/i.test(className ?? "")
      ? className
      : /^(?:generic|none|paragraph)$/.test(role)
        ? undefined
        : role)
  )?.slice(0, 40);
}

export interface ListColumns {
  columns: { slot: string; name: string }[];
  /** A row's text for each of them. */
  textsOf(row: Element): string[];
}

/** Texts that share a slot get a column each if every row has as many. Otherwise nothing tells which is which. */
export function columnsOf(rows: Element[], pass: Pass): ListColumns {
  const slots = new Map(rows.map((row) => [row, Map.groupBy(partsOf(row, pass), ({ slot }) => slot)]));
  const slotsOf = (row: Element): Map<string, Part[]> => slots.get(row) ?? new Map();
  const textAt = (row: Element, slot: string, place: number | undefined): string =>
    (slotsOf(row).get(slot) ?? [])
      .filter(({ text }, at) => text && at === (place ?? at))
      .map(({ text }) => text)
      .join("\n");
  const order: string[] = [];
  const known = new Map<string, { name: string; counts: Set<number> }>();
  for (const row of rows) {
    let previous = "";
    for (const [slot, [{ name } = { name: "" }, ...more]] of slotsOf(row)) {
      if (!known.has(slot)) order.splice(order.indexOf(previous) + 1, 0, slot);
      known.set(slot, { name, counts: (known.get(slot)?.counts ?? new Set<number>()).add(more.length + 1) });
      previous = slot;
    }
  }
  const all = order.flatMap((slot) => {
    const { name = "", counts = [] } = known.get(slot) ?? {};
    const [count = 1, other] = counts;
    const places = other === undefined && count <= MAX_REPEATS ? [...Array(count).keys()] : [undefined];
    return places
      .filter((place) => rows.some((row) => textAt(row, slot, place)))
      .map((place) => ({ slot, name, place }));
  });
  return {
    columns: all.map(({ slot, name, place = 0 }, index) => {
      const earlier = all.slice(0, index).filter((other) => other.name === name).length;
      return { slot: `${slot} ${place}`, name: earlier > 0 ? `${name} ${earlier + 1}` : name };
    }),
    textsOf: (row) => all.map(({ slot, place }) => textAt(row, slot, place)),
  };
}
