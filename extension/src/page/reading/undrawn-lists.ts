import type { UndrawnList } from "../../common/page-api.ts";
import { roleOf } from "../aria/roles.ts";
import type { Pass } from "../dom/pass.ts";
import { pageScroller, parentOf } from "../dom/tree.ts";
import { declaredSides, scrollerOf, undrawnSides } from "../screen/undrawn.ts";
import { locatorsOf } from "../targets/durable.ts";

/** Where the element has items that it has not drawn, and what scrolls to them. */
export function undrawnListAt(element: Element, pass: Pass): UndrawnList | undefined {
  const room = undrawnSides(element, pass);
  const sides = room ?? declaredSides(element, roleOf(element));
  if (!sides) return undefined;
  // A grid often scrolls in a part of itself.
  const item = room ? undefined : [...element.querySelectorAll("[aria-rowindex],[aria-posinset]")].at(-1);
  const area = scrollerOf((item && parentOf(item)) ?? element, pass);
  // A ref would go stale as the items change.
  const locators = area === pageScroller() ? [] : locatorsOf(area, pass);
  return { ...sides, area: locators.find(({ css, has_text: text }) => css && !text)?.css };
}

/** The room for a list's other items may be kept by a wrapper around the part that is read. */
export function undrawnListAround(root: Element, pass: Pass): UndrawnList | undefined {
  const text = root.textContent.trim();
  for (let outer = parentOf(root); outer?.textContent.trim() === text; outer = parentOf(outer)) {
    const list = undrawnListAt(outer, pass);
    if (list) return list;
  }
  return undefined;
}
