import { refNumber } from "#protocol/target.ts";
import { asksForMoreText, isActionLabel } from "../../common/action-label.ts";
import { actionUrlReason, isTitleOf } from "../../common/action-like.ts";
import type { StepValue } from "../../common/page-api.ts";
import { nameOf } from "../aria/name.ts";
import { CONTROL_SELECTOR, isControl, roleOf } from "../aria/roles.ts";
import type { Pass } from "../dom/pass.ts";
import { normalizeText, shownText } from "../dom/text.ts";
import { closest, matches } from "../dom/tree.ts";
import { refs } from "../targets/refs/ref-table.ts";

/** Frameworks turn a link with one of these into a form, or ask before they follow it. */
const SENDS_FORM =
  "[data-method]:not([data-method=get i]),[data-turbo-method]:not([data-turbo-method=get i]),[data-confirm],[data-turbo-confirm],[onclick*='confirm(' i],[hx-post],[hx-put],[hx-patch],[hx-delete]";

const PLACEHOLDER_HREF = /^(?:#!?|javascript: ?(?:void ?\(?0\)?)?;?)?$/;

/** No handler runs when a link is followed. So its label counts only as a sign of what its address does. */
function followLink(link: HTMLAnchorElement | HTMLAreaElement, labels: string[]): StepValue<"followAction"> {
  if (!/^https?:/.test(link.href) || !URL.canParse(link.href)) return { refused: "it does not lead to a web page" };
  const why = actionUrlReason(link.href);
  if (why) return { refused: `its address may change something, since ${why}` };
  const fragment = /^#(.+)/.exec(link.getAttribute("href") ?? "")?.[1];
  if (fragment && document.getElementById(fragment)) return { url: link.href };
  // Sites keep crawlers from their own actions. On a link to another site, `nofollow` only withholds credit.
  const mayBeTitle = !(link.relList.contains("nofollow") && link.origin === location.origin);
  return labels.some((label) => isActionLabel(label, mayBeTitle) && !isTitleOf(link.href, label))
    ? { refused: "its label names an action" }
    : { url: link.href };
}

/** What a session that may only read can do with an element. Whatever is not known to lead to more text is refused. */
export function followAction(target: Element, pass: Pass): StepValue<"followAction"> {
  const element = closest(target, isControl) ?? target;
  const isField = (outer: Element): boolean =>
    matches(outer, "input,select,textarea,label,option") || (outer instanceof HTMLElement && outer.isContentEditable);
  if (closest(element, isField)) return { refused: "it is a field" };
  if (closest(element, (outer) => matches(outer, SENDS_FORM))) return { refused: "it belongs to a form" };
  const labels = [normalizeText(nameOf(element, pass)), shownText(element, pass), element.getAttribute("title") ?? ""];

  if (element instanceof HTMLAnchorElement || element instanceof HTMLAreaElement) {
    if (element.hasAttribute("download")) return { refused: "it is a download" };
    if (!PLACEHOLDER_HREF.test(element.getAttribute("href")?.trim() ?? "")) return followLink(element, labels);
  }
  if (closest(element, (outer) => outer.localName === "form" || outer.hasAttribute("form")))
    return { refused: "it belongs to a form" };
  // The browser opens a summary, but what a button does is up to the page.
  if (labels.some((label) => isActionLabel(label, element.localName === "summary")))
    return { refused: "its label names an action" };
  const isToggle = element.hasAttribute("aria-pressed") || element.hasAttribute("aria-checked");
  if (
    isToggle ||
    !/^(?:button|link|generic|tab)$/.test(roleOf(element)) ||
    element.querySelector(`${CONTROL_SELECTOR},form`)
  )
    return { refused: "it is neither a link nor an expander" };
  const expands =
    element.localName === "summary" ||
    (element.hasAttribute("aria-expanded") && /^(?:false|)$/.test(element.getAttribute("aria-haspopup") ?? ""));
  return expands || labels.slice(0, 2).some(asksForMoreText)
    ? { press: true }
    : { refused: "it is neither a link nor an expander" };
}

export function isFollowable(ref: string, pass: Pass): boolean {
  const element = refs.peek(refNumber(ref) ?? 0, pass);
  return element !== undefined && !("refused" in followAction(element, pass));
}

/** Lines of a snapshot in which only what can be followed has a ref. */
export function withFollowableRefs(lines: string[], pass: Pass): string[] {
  return lines.map((line) =>
    line.replace(/\[((?:[^\][\\]|\\.)*)\]\((@e\d+)\)|\((@e\d+)\)|(@e\d+) /g, (whole, text, ...found) =>
      isFollowable(found.find((ref) => typeof ref === "string") ?? "", pass) ? whole : (text ?? ""),
    ),
  );
}
