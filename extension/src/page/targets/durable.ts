import { hasPlaceholder } from "#protocol/flow-variables.ts";
import type { Target } from "#protocol/target.ts";
import { MASK } from "../../common/page-api.ts";
import { labelsOf, nameOf } from "../aria/name.ts";
import { roleOf } from "../aria/roles.ts";
import { maskText } from "../aria/secrets.ts";
import { isTextField } from "../aria/states.ts";
import { type Pass, queryAll } from "../dom/pass.ts";
import { normalizeText, shownText } from "../dom/text.ts";
import { closest, parentOf } from "../dom/tree.ts";
import { contextOf } from "../structure/context.ts";
import { resolveTarget } from "./narrowing.ts";

const MAX_TEXT = 80;

/** An id or class name that a framework or a build tool generated will be different next time. */
const isStableName = (name: string): boolean =>
  /^[a-z][a-z_-]*\d{0,2}$/i.test(name) && !/^(?:ember|react|radix|mui|ext-gen|yui|css|sc)[\d_-]/i.test(name);

/** Targets that match this element alone, the most stable first. */
export function locatorsOf(element: Element, pass: Pass, limit: number = Number.POSITIVE_INFINITY): Target[] {
  const found: Target[] = [];
  for (const target of candidates(element, pass)) {
    const texts = Object.values(target).filter((part) => typeof part === "string");
    if (texts.some((text) => text === "" || hasPlaceholder(text) || maskText(text).includes(MASK))) continue;
    const { shown, hidden } = resolveTarget(target, pass);
    const matches = shown.length > 0 ? shown : hidden;
    if (matches.length === 1 && matches[0] === element && found.push(target) >= limit) break;
  }
  return found;
}

function* candidates(element: Element, pass: Pass): Generator<Target> {
  const role = roleOf(element);
  const short = (text: string): string => (text.length <= MAX_TEXT ? text : "");
  const name = short(normalizeText(nameOf(element, pass)));
  const hasRole = role !== "generic" && role !== "none";
  const context = short(contextOf(element, pass));
  const holdsValue = isTextField(element) || (element instanceof HTMLElement && element.isContentEditable);
  const own: Target[] = [
    ...(hasRole ? [{ role, name, exact: true }] : []),
    ...(labelsOf(element, pass).length > 0 || element.hasAttribute("aria-label") ? [{ label: name, exact: true }] : []),
    {
      test_id:
        ["data-testid", "data-test-id", "data-test"]
          .map((attribute) => element.getAttribute(attribute))
          .find(Boolean) ?? "",
    },
    { placeholder: short(normalizeText(element.getAttribute("placeholder") ?? "")), exact: true },
    { text: holdsValue ? "" : short(shownText(element, pass)), exact: true },
  ];
  const inRow = [...own, ...(hasRole ? [{ role, exact: true }] : [])].map((target) => ({
    ...target,
    has_text: context,
  }));
  // In a list, locators that name the row come first: a Delete button that is unique now stops being so when a row is
  // added.
  yield* closest(parentOf(element), (outer) => /^(?:listitem|row)$/.test(roleOf(outer))) && role !== "link"
    ? [...inRow, ...own]
    : [...own, ...inRow];
  const anchor = closest(parentOf(element), (outer) => isStableName(outer.id));
  if (anchor)
    yield* [...own, ...(hasRole ? [{ role }] : [])].map((target) => ({
      ...target,
      within: `#${anchor.id}`,
    }));
  if (isStableName(element.id)) yield { css: `#${element.id}` };
  const tag = CSS.escape(element.localName);
  if (element.hasAttribute("name")) yield { css: `${tag}[name="${CSS.escape(element.getAttribute("name") ?? "")}"]` };
  const [style] = [...element.classList].filter(isStableName);
  if (style) yield* [{ css: `${tag}.${style}` }, { css: `${tag}.${style}`, has_text: context }];
  yield { css: pathTo(element, pass) };
}

/** The shortest unique CSS path of `:nth-of-type` steps. */
function pathTo(element: Element, pass: Pass): string {
  let path = "";
  for (let step: Element | null = element; step; step = step.parentElement) {
    const [localName, id, parent] = [step.localName, step.id, step.parentNode];
    const position =
      [...(parent ? parent.children : [])].filter((sibling) => sibling.localName === localName).indexOf(step) + 1;
    path = `${isStableName(id) ? `#${id}` : `${CSS.escape(localName)}:nth-of-type(${position})`}${path && ` > ${path}`}`;
    if (queryAll(path, pass).length === 1 && step !== element) break;
  }
  return path;
}

/** A CSS selector that matches this element alone, by what is least likely to change. */
export function selectorOf(element: Element, pass: Pass): string {
  const tag = CSS.escape(element.localName);
  const by = (name: string): string[] => {
    const value = element.getAttribute(name) ?? "";
    const isUsable = value !== "" && value.length <= MAX_TEXT && !/[\n\r]/.test(value) && maskText(value) === value;
    return isUsable ? [`${tag}[${name}="${value.replace(/["\\]/g, "\\$&")}"]`] : [];
  };
  const classes = [...element.classList].filter(isStableName).map((name) => `${tag}.${name}`);
  const own = [
    ...["data-testid", "data-test-id", "data-test"].flatMap(by),
    ...(isStableName(element.id) ? [`#${element.id}`] : []),
    ...["name", "aria-label"].flatMap(by),
    ...classes,
  ];
  const anchor = element.parentElement?.closest("[id]");
  const anchored = anchor && isStableName(anchor.id) ? [...classes, tag].map((each) => `#${anchor.id} ${each}`) : [];
  return [...own, ...anchored].find((selector) => queryAll(selector, pass).length === 1) ?? pathTo(element, pass);
}
