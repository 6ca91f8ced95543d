import { quote } from "#protocol/text.ts";
import { MASK } from "../../common/page-api.ts";
import { maskText } from "../aria/secrets.ts";
import { isTextField, shownValue, stateWords } from "../aria/states.ts";
import type { Pass } from "../dom/pass.ts";
import { normalizeText, shownText } from "../dom/text.ts";
import { focusedElement } from "../dom/tree.ts";
import { placeholderOf } from "../locate/matching.ts";

const MAX_VALUE = 1000;
const MAX_OPTIONS = 25;

/** Page text as a snapshot shows it. */
export function quoted(text: string, maxLength?: number): string {
  return quote(maskText(text), maxLength);
}

/** All that follows the name in a control's line. */
export function controlDetails(element: Element, role: string, name: string, pass: Pass): string {
  if (
    role === "link" &&
    !element.hasAttribute("aria-current") &&
    !element.hasAttribute("aria-disabled") &&
    !element.hasAttribute("aria-expanded")
  )
    return "";
  const words: string[] = [];
  if (element instanceof HTMLInputElement && /^(?:date|time|datetime-local|month|week|color|file)$/.test(element.type))
    words.push(`type=${element.type}`);
  const value = shownValue(element, pass);
  const placeholder = isTextField(element) || role === "textbox" ? normalizeText(placeholderOf(element)) : "";
  if (value) words.push(value === MASK ? `=${MASK}` : `=${quote(value, MAX_VALUE)}`);
  else if (placeholder && placeholder !== name) words.push(`placeholder ${quoted(placeholder, 100)}`);
  if (element instanceof HTMLInputElement && element.type === "range")
    words.push(`range ${Number(element.min) || 0}..${element.max === "" ? 100 : Number(element.max)}`);
  words.push(...stateWords(element));
  if (element instanceof HTMLSelectElement) words.push(options(element));
  if (element.hasAttribute("aria-activedescendant") && element === focusedElement()) words.push("focused");
  return words.map((word) => ` ${word}`).join("");
}

/** A control may show more than its label says: a count, a price, the chosen value. */
export function textBeyondLabel(element: Element, name: string, pass: Pass): string {
  if (!element.hasAttribute("aria-label") && !element.hasAttribute("aria-labelledby")) return "";
  const text = shownText(element, pass);
  const addsInformation =
    /[\p{L}\p{N}]/u.test(text) && !name.toLowerCase().includes(text.toLowerCase()) && !shownValue(element, pass);
  return addsInformation ? text : "";
}

function options(select: HTMLSelectElement): string {
  const labels = [...select.options]
    .filter((option) => !option.hidden && option.style.display !== "none" && !option.matches(":disabled"))
    .map(({ label }) => label);
  const more = labels.length > MAX_OPTIONS ? ` +${labels.length - MAX_OPTIONS} more` : "";
  return `options ${labels
    .slice(0, MAX_OPTIONS)
    .map((label) => quoted(label, 80))
    .join(" ")}${more}`;
}

const ICON_NAME =
  /(?:^|[\s#])(?:fa|bi|mdi|icon|ico|lucide|glyphicon|octicon|feather|ti|ri)[-_](?!solid|regular|light|brands|fw|lg|sm|only|button|btn|\d)([a-z][a-z-]{1,30})|(?:^|\s)([a-z]{2,20})-icon\b/i;

/** What the icon of a nameless control is called in the page's markup. */
export function iconName(element: Element): string | undefined {
  for (const part of [element, ...element.querySelectorAll("i,svg,use,span")].slice(0, 5)) {
    const [, prefixed, suffixed] =
      ICON_NAME.exec(
        `${part.getAttribute("class")} icon-${part.getAttribute("data-icon") ?? "0"} ${part.getAttribute("href")}`,
      ) ?? [];
    if (prefixed ?? suffixed) return prefixed ?? suffixed;
  }
  return undefined;
}
