/** What an icon is called. A person knows it by its picture, and the page's markup has a word for that. */
import { type Pass, perPass, styleOf } from "../dom/pass.ts";
import { normalizeText } from "../dom/text.ts";

const MAX_PARTS = 5;

const ICON_CLASS =
  /(?:^|[\s#])(?:fa|bi|mdi|icon|ico|lucide|glyphicon|octicon|feather|ti|ri)[-_](?!solid|regular|light|brands|fw|lg|sm|only|button|btn|\d)([a-z][a-z-]{1,30})|(?:^|\s)(?!btn|button)([a-z]{2,20})-icon\b/i;

/** The words of an attribute that says what a control is for, up to a record's id. */
const PURPOSE = /^[a-z]{2,20}(?:[-_][a-z]{2,20}(?![\w])){0,3}/i;

/** The word that an icon font draws as a picture, such as `edit` in Material Icons. */
export const ligatureOf = perPass((element: Element, pass): string | undefined => {
  const { firstChild } = element;
  if (!(firstChild instanceof Text) || firstChild.nextSibling || !/^\s*[a-z][a-z\d_]{1,40}\s*$/.test(firstChild.data))
    return undefined;
  // The class still tells where the font has failed to load.
  const isIconFont =
    /(?:^|\s)material-(?:icons|symbols)/.test(element.getAttribute("class") ?? "") ||
    /^[^,]*(?:icon|symbols)/i.test(styleOf(element, pass).fontFamily);
  return isIconFont ? firstChild.data.trim() : undefined;
});

/** For a control without words: its tooltip, or else what the markup calls its icon or its purpose. */
export function iconName(control: Element, pass: Pass): string | undefined {
  const parts = [
    control,
    ...control
      .querySelectorAll("*")
      .values()
      .take(MAX_PARTS - 1),
  ];
  const first = (nameOfPart: (part: Element) => string | undefined): string | undefined =>
    parts.values().map(nameOfPart).find(Boolean);
  return (
    first((part) =>
      normalizeText(part.getAttribute("title") ?? part.getAttribute("data-tooltip") ?? "").slice(0, 80),
    ) ??
    first((part) => ligatureOf(part, pass)) ??
    colourOfSwatch(control, pass) ??
    first((part) => {
      const marks = `${part.getAttribute("class")} icon-${part.getAttribute("data-icon") ?? "0"} ${part.getAttribute("href")}`;
      const [, prefixed, suffixed] = ICON_CLASS.exec(marks) ?? [];
      return prefixed ?? suffixed;
    }) ??
    (/\S/.test(control.textContent)
      ? undefined
      : PURPOSE.exec(control.getAttribute("data-action") ?? control.getAttribute("data-testid") ?? "")?.[0])
  );
}

/** An empty box that the page has given a colour of its own, as in a palette. */
function colourOfSwatch(control: Element, pass: Pass): string | undefined {
  if (control.hasChildNodes() || !/background(?:-color)?:/.test(control.getAttribute("style") ?? "")) return undefined;
  const [, ...channels] = /^rgb\((\d+), (\d+), (\d+)\)$/.exec(styleOf(control, pass).backgroundColor) ?? [];
  return channels[0] && `colour #${Uint8Array.from(channels, Number).toHex()}`;
}

/** The tooltip of an icon that is no control, such as the dot on unread mail. */
export function titleOfIcon(element: Element): string {
  const title = element.getAttribute("title") ?? element.getAttribute("aria-label");
  const isIcon = title && element.childElementCount < 2 && !/[\p{L}\p{N}]/u.test(element.textContent);
  return isIcon && !element.querySelector("a,button,input,select,textarea,iframe,canvas,[role],[alt]")
    ? normalizeText(title)
    : "";
}
