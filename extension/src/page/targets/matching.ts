import { TabreinError } from "#protocol/errors.ts";
import { didYouMean } from "#protocol/suggest.ts";
import type { Target } from "#protocol/target.ts";
import { quote } from "#protocol/text.ts";
import { customControls } from "../aria/internals.ts";
import { labelsOf, nameOf } from "../aria/name.ts";
import {
  CONTROL_ROLES,
  CONTROL_SELECTOR,
  canonicalRole,
  isControl,
  isEditingHost,
  ROLES,
  roleOf,
} from "../aria/roles.ts";
import { placeholderOf } from "../aria/states.ts";
import { type Pass, queryAll, roots } from "../dom/pass.ts";
import { NON_TEXT_TAGS, shownText } from "../dom/text.ts";
import { closest, ownElements, parentOf } from "../dom/tree.ts";
import { matcher } from "./matcher.ts";
import { PRINTED_ROLES } from "./printed-words.ts";

/**
 * Every element in this document that a target other than a ref matches, shown or not, before `within` and `has_text`
 * are applied.
 */
export function matchesOf(target: Target, pass: Pass): Element[] {
  const { css, role, name, label, placeholder, test_id: testId, exact, regexp } = target;
  if (css !== undefined) return byCss(css, pass);
  if (target.xpath !== undefined) return byXpath(target.xpath, document);
  if (role !== undefined) {
    const named = name === undefined ? undefined : matcher(name, exact || name === "", regexp);
    return byRole(role, pass).filter((element) => !named || named(nameOf(element, pass)));
  }
  if (label !== undefined) {
    const matches = matcher(label, exact, regexp);
    return labelled(pass).filter((element) => labelTexts(element, pass).some(matches));
  }
  if (placeholder !== undefined) {
    const matches = matcher(placeholder, exact, regexp);
    return withPlaceholder(pass).filter((element) => matches(placeholderOf(element)));
  }
  if (testId !== undefined)
    return queryAll(
      ["data-testid", "data-test-id", "data-test"]
        .map((attribute) => `[${attribute}="${CSS.escape(testId)}"]`)
        .join(","),
      pass,
    );
  return byText(target, pass);
}

export function byCss(selector: string, pass: Pass): Element[] {
  return withValid(selector, () => queryAll(selector, pass));
}

/** For a selector that begins with a combinator, such as `> td` or `+ dd`. */
export function byRelativeCss(selector: string, scope: Element): Element[] {
  const parent = scope.parentElement;
  const place = parent ? Array.prototype.indexOf.call(parent.children, scope) + 1 : 0;
  return withValid(selector, () => [...(parent?.querySelectorAll(`:scope > :nth-child(${place}) ${selector}`) ?? [])]);
}

export function byXpath(expression: string, scope: Node): Element[] {
  const find = (): Element[] => {
    const found = document.evaluate(
      expression.replace(/^\//, "./"),
      scope,
      null,
      XPathResult.ORDERED_NODE_SNAPSHOT_TYPE,
    );
    return Array.from({ length: found.snapshotLength }, (_, at) => found.snapshotItem(at)).filter(
      (node) => node instanceof Element,
    );
  };
  return withValid(expression, find, "an XPath expression for elements");
}

function withValid(selector: string, find: () => Element[], kind: string = "a CSS selector"): Element[] {
  try {
    return find().filter((element) => !ownElements.has(element));
  } catch {
    throw new TabreinError(
      "invalid_params",
      `${quote(selector, 120)} is not ${kind}`,
      'use a ref such as e3, plain CSS, "text=Save" or "label=Email"',
    );
  }
}

export function byRole(typed: string, pass: Pass): Element[] {
  const role = canonicalRole(typed);
  if (!ROLES.has(role) && Object.hasOwn(PRINTED_ROLES, role)) return [];
  if (!ROLES.has(role))
    throw new TabreinError(
      "invalid_params",
      `${quote(typed, 40)} is not an ARIA role`,
      `${didYouMean(typed, ROLES)}a snapshot shows each element's role`,
    );
  const candidates = CONTROL_ROLES.has(role)
    ? [...queryAll(`${CONTROL_SELECTOR},option`, pass), ...customControls()]
    : queryAll("*", pass);
  // An editable element is a textbox here, whatever role it declares.
  const hasRole = (element: Element): boolean =>
    roleOf(element) === role || (element.getAttribute("role") === role && isEditingHost(element));
  return candidates.filter((element) => hasRole(element) && !ownElements.has(element));
}

export function labelled(pass: Pass): Element[] {
  return queryAll(
    "input:not([type=hidden]),select,textarea,button,meter,output,progress,[aria-label],[aria-labelledby],[tabindex]",
    pass,
  );
}

function labelTexts(element: Element, pass: Pass): string[] {
  const labels = labelsOf(element, pass);
  if (labels.length === 0 && !element.hasAttribute("aria-label") && !element.hasAttribute("aria-labelledby")) return [];
  return [nameOf(element, pass), ...labels.map((label) => shownText(label, pass))];
}

export function withPlaceholder(pass: Pass): Element[] {
  return queryAll("[placeholder],[aria-placeholder],[contenteditable][data-placeholder]", pass).filter(
    (element) => !element.shadowRoot,
  );
}

/** The innermost elements that have the text. Text inside a control such as a button matches that control. */
function byText({ text: wanted = "", exact, regexp }: Target, pass: Pass): Element[] {
  const matches = matcher(wanted, exact, regexp);
  // `textContent` is quick but knows nothing of layout, so it only rules branches out.
  const foldWithoutSpaces = (text: string): string =>
    text
      .replace(/[\s\u00ad\u200b\ufeff\ue000-\uf8ff]+/g, "")
      .normalize()
      .toLowerCase();
  const words = regexp === undefined ? wanted.split(/\s+/).map(foldWithoutSpaces) : [];
  const found = new Set<Element>();
  const search = (parent: ParentNode): boolean => {
    let any = false;
    for (let child = parent.firstElementChild; child; child = child.nextElementSibling) {
      if (NON_TEXT_TAGS.has(child.localName)) continue;
      const content = foldWithoutSpaces(child.textContent);
      if (!words.every((word) => content.includes(word))) continue;
      if (search(child)) any = true;
      else if (matches(shownText(child, pass)) || matches(ownText(child))) {
        found.add(child);
        any = true;
      }
    }
    return any;
  };
  for (const root of roots(pass)) {
    if (!search(root) && root instanceof ShadowRoot && matches(ownText(root))) found.add(root.host);
  }
  for (const button of queryAll("input:is([type=button],[type=submit],[type=reset])", pass))
    if (matches(nameOf(button, pass))) found.add(button);
  // The text of a shadow root is also that of the elements around its host.
  for (const element of roots(pass).length > 1 ? [...found] : []) {
    for (let outer = parentOf(element); outer; outer = parentOf(outer)) found.delete(outer);
  }
  return [...new Set([...found].map((element) => controlOrSelf(element)))];
}

function ownText(parent: Node): string {
  return [...parent.childNodes].map((child) => (child instanceof Text ? child.data : " ")).join("");
}

function controlOrSelf(element: Element): Element {
  const control = closest(element, isControl);
  return control && !/^(?:textbox|listbox|combobox|treeitem)$/.test(roleOf(control)) ? control : element;
}
