import { refNumber } from "#protocol/target.ts";
import { actionUrlReason, asksForMoreText, isActionLabel } from "../../common/action-like.ts";
import type { StepValue } from "../../common/page-api.ts";
import { nameOf } from "../aria/name.ts";
import { CONTROL_SELECTOR, isControl, roleOf } from "../aria/roles.ts";
import type { Pass } from "../dom/pass.ts";
import { normalizeText, shownText } from "../dom/text.ts";
import { closest, matches } from "../dom/tree.ts";
import { refs } from "../refs/ref-table.ts";

/** Frameworks turn a link with one of these into a form. */
const SENDS_FORM =
  "[data-method]:not([data-method=get i]),[data-turbo-method]:not([data-turbo-method=get i]),[data-confirm],[hx-post],[hx-put],[hx-patch],[hx-delete]";

/** What a session that may only read can do with an element. Whatever is not known to lead to more text is refused. */
export function followAction(target: Element, pass: Pass): StepValue<"followAction"> {
  const element = closest(target, isControl) ?? target;
  const isField = (outer: Element): boolean =>
    matches(outer, "input,select,textarea,label,option") || (outer instanceof HTMLElement && outer.isContentEditable);
  if (closest(element, isField)) return { refused: "it is a field" };
  if (
    closest(element, (outer) => outer.localName === "form" || outer.hasAttribute("form") || matches(outer, SENDS_FORM))
  )
    return { refused: "it belongs to a form" };
  const labels = [normalizeText(nameOf(element, pass)), shownText(element, pass), element.getAttribute("title") ?? ""];
  if (labels.some((label) => isActionLabel(label))) return { refused: "its label names an action" };

  if (element instanceof HTMLAnchorElement || element instanceof HTMLAreaElement) {
    const isPlaceholderHref = /^(?:#!?|javascript: ?(?:void ?\(?0\)?)?;?)?$/.test(
      element.getAttribute("href")?.trim() ?? "",
    );
    if (element.hasAttribute("download")) return { refused: "it is a download" };
    if (!isPlaceholderHref && !/^https?:/.test(element.href)) return { refused: "it does not lead to a web page" };
    const why = isPlaceholderHref ? undefined : actionUrlReason(element.href);
    if (!isPlaceholderHref)
      return why ? { refused: `its address may change something, since ${why}` } : { url: element.href };
  }
  const isToggle = element.hasAttribute("aria-pressed") || element.hasAttribute("aria-checked");
  if (
    isToggle ||
    !/^(?:button|link|generic|tab)$/.test(roleOf(element)) ||
    element.querySelector(`${CONTROL_SELECTOR},form`)
  )
    return { refused: "it is neither a link nor an expander" };
  // The browser opens a summary, but what a button does is up to the page.
  if (element.localName !== "summary" && labels.some((label) => isActionLabel(label, false)))
    return { refused: "its label names an action" };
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
