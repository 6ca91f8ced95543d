import { CONTROL_SELECTOR } from "../aria/roles.ts";
import { isDisabled } from "../aria/states.ts";
import { type Pass, queryAll, styleOf } from "../dom/pass.ts";
import { shownText } from "../dom/text.ts";
import { enclosing, matches } from "../dom/tree.ts";
import { isVisibleToUser } from "../dom/visibility.ts";
import { refs } from "../targets/refs/ref-table.ts";
import { followAction } from "./followable.ts";

const NEXT =
  /^(?:[›»>→]|(?:next|older|weiter|nächste|suivante?|siguiente|próxim[oa]|далее|следующая)(?: (?:page|posts?|seite|página|страница))?\s*[›»>→]*|(?:go to )?(?:the )?next page|page suivante|下一[页頁]\W*|次へ\W*|다음)$/iu;

const PREVIOUS =
  /^(?:[‹«<←]|[‹«<←]*\s*(?:prev(?:ious)?|newer|zurück|vorherige|précédente?|anterior|назад|предыдущая)(?: (?:page|posts?|seite|página|страница))?|(?:go to )?(?:the )?previous page|page précédente|\W*上一[页頁]|\W*前へ|이전)$/iu;

/** Whether a pager's control can be used. The element may also wrap the control. */
export function canTurnPage(element: Element, pass: Pass): boolean {
  const controls = matches(element, CONTROL_SELECTOR) ? [] : [...element.querySelectorAll(CONTROL_SELECTOR)];
  return (
    isVisibleToUser(element, pass) &&
    !isDisabled(element) &&
    styleOf(element, pass).pointerEvents !== "none" &&
    !(controls.length > 0 && controls.every(isDisabled))
  );
}

function isNamed(pattern: RegExp, element: Element, pass: Pass): boolean {
  const text = element instanceof HTMLInputElement ? element.value : shownText(element, pass);
  return (
    pattern.test(text) ||
    [element.ariaLabel, enclosing(element, "[title]")?.getAttribute("title")].some((name) => name && pattern.test(name))
  );
}

/** Whether a control looks as if it led to the next page. */
export function leadsOn(control: Element, pass: Pass): boolean {
  return matches(control, "[rel~=next]") || isNamed(NEXT, control, pass);
}

export function leadsBack(control: Element, pass: Pass): boolean {
  return matches(control, "[rel~=prev]") || isNamed(PREVIOUS, control, pass);
}

/** The likeliest comes first. */
function nextPageControls(pass: Pass): Element[] {
  return queryAll("a[href],button,input[type=submit],[role=button],[role=link]", pass)
    .filter((element) => leadsOn(element, pass) && canTurnPage(element, pass))
    .sort((a, b) => Number(b.matches("[rel~=next]")) - Number(a.matches("[rel~=next]")));
}

/** The next page's address, or the ref of the button that leads there. */
export function nextPage(pass: Pass): string | null {
  for (const element of nextPageControls(pass)) {
    const follow = followAction(element, pass);
    if ("url" in follow && follow.url !== location.href) return follow.url;
    if ("press" in follow) return refs.bind(element, pass);
  }
  const declared = document.querySelector<HTMLLinkElement>("link[rel~=next]")?.href;
  return declared?.startsWith("http") ? declared : null;
}
