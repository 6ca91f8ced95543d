import type { Filter, Target } from "#protocol/target.ts";
import { nameOf } from "../aria/name.ts";
import { isControl } from "../aria/roles.ts";
import { stateWords } from "../aria/states.ts";
import type { Pass } from "../dom/pass.ts";
import { shownText } from "../dom/text.ts";
import { closest, parentOf } from "../dom/tree.ts";
import { isVisibleToUser } from "../dom/visibility.ts";
import { drawnStates } from "../structure/drawn-state.ts";
import { isLayer } from "../structure/layers.ts";
import { matcher } from "./matcher.ts";

/** Such a target starts from an element, and may lead out of it. */
export const startsFromScope = ({ css = "", xpath }: Target): boolean => xpath !== undefined || /^\s*[>+~]/.test(css);

/** Whether its matches inside an element are other than those of the whole page that lie in it. */
function dependsOnScope(target: Target): boolean {
  const { nth, within, any = [] } = target;
  const inner = typeof within === "object" ? [within, ...any] : any;
  return nth !== undefined || startsFromScope(target) || inner.some(dependsOnScope);
}

/** Tells whether an element meets a filter's condition. `resolve` gives all matches of a target, in `root` or the page. */
export function testOf(
  { text = "", exact, regexp, has, state }: Filter,
  resolve: (target: Target, root?: Element) => Element[],
  pass: Pass,
): (element: Element) => boolean {
  if (has && dependsOnScope(has)) return (element) => resolve(has, element).length > 0;
  if (has) {
    const holders = new Set<Element>();
    for (const inner of resolve(has))
      for (let outer = parentOf(inner); outer && !holders.has(outer); outer = parentOf(outer)) holders.add(outer);
    return (element) => holders.has(element);
  }
  if (state !== undefined) return (element) => statesOf(element, pass).includes(state);
  const matches = matcher(text, exact, regexp);
  return (element) => matches(shownText(element, pass) || (isControl(element) ? nameOf(element, pass) : ""));
}

function statesOf(element: Element, pass: Pass): string[] {
  const level = element.getAttribute("aria-level") ?? /^h(\d)$/.exec(element.localName)?.[1];
  return [
    ...stateWords(element),
    ...drawnStates(element, pass),
    ...(isVisibleToUser(element, pass) ? ["visible"] : []),
    ...(closest(element, (outer) => isLayer(outer, pass)) ? ["in a dialog"] : []),
    ...(level ? [`level ${level}`] : []),
  ];
}
