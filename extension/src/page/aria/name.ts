import { MASK } from "../../common/page-api.ts";
import { generatedName } from "../dom/generated.ts";
import { hiddenBy } from "../dom/hidden-by.ts";
import { displayOf, isVisibleStyle, type Pass, perPass, styleOf } from "../dom/pass.ts";
import { appearsOnHover } from "../dom/style-rules.ts";
import { isInline, NON_TEXT_TAGS } from "../dom/text.ts";
import { childrenOf, referencedBy } from "../dom/tree.ts";
import { hasIllegibleText } from "../dom/visibility.ts";
import { internalsOf } from "./internals.ts";
import { NAMED_BY_CONTENT, roleOf } from "./roles.ts";
import { isSecretField } from "./secrets.ts";

/** The state of one run of the W3C's accessible name computation. */
interface NameContext {
  pass: Pass;
  visited: Set<Element>;
  /** Inside an `aria-labelledby` reference, where no further one is followed. */
  referenced: boolean;
  /** Inside a label that is itself hidden, so that its hidden parts count too. */
  withHidden: boolean;
}

const MAX_HIDDEN_LENGTH = 40;

/** The accessible name. Snapshot, locators, `find` and assertions all use this one. */
export const nameOf = perPass((element: Element, pass): string => {
  const context = { pass, visited: new Set<Element>(), referenced: false, withHidden: !isVisibleStyle(element, pass) };
  return textAlternative(element, context, true)
    .replace(/[ \t\n\f\r]+/g, " ")
    .trim();
});

/** Reading `labels` on each field takes quadratic time, so a root's labels are read once. */
const labelsInRoot = perPass((root: Node): Map<Element, HTMLLabelElement[]> => {
  const labels = new Map<Element, HTMLLabelElement[]>();
  if (!(root instanceof Document || root instanceof ShadowRoot)) return labels;
  for (const label of root.querySelectorAll("label")) {
    const { control } = label;
    if (control) labels.set(control, [...(labels.get(control) ?? []), label]);
  }
  return labels;
});

export function labelsOf(element: Element, pass: Pass): HTMLLabelElement[] {
  const labelable = /^(?:input|select|textarea|button|meter|output|progress)$|-/.test(element.localName);
  return (labelable && labelsInRoot(element.getRootNode(), pass).get(element)) || [];
}

const hasText = (text: string | null | undefined): text is string => /[^ \t\n\f\r]/.test(text ?? "");

function textAlternative(element: Element, context: NameContext, isSubject: boolean): string {
  if (!context.referenced && element.hasAttribute("aria-labelledby")) {
    const text = referencedBy(element, "aria-labelledby")
      .map((reference) => labelText(reference, { ...context, referenced: true }, reference === element))
      .join(" ");
    if (hasText(text)) return text;
  }
  context.visited.add(element);
  const role = roleOf(element);
  const value = isSubject ? undefined : embeddedValue(element, role, context);
  if (value !== undefined) return value;
  const label = element.localName === "slot" ? null : element.getAttribute("aria-label");
  if (hasText(label)) return isSubject ? label : ` ${label} `;
  const native = role === "none" ? undefined : nativeLabel(element, context);
  if (hasText(native)) return isSubject ? native : ` ${native} `;
  const content = !isSubject || context.referenced || NAMED_BY_CONTENT.has(role) ? contentText(element, context) : "";
  if (hasText(content)) return content;
  if (isSubject && hasText(internalsOf(element)?.name)) return internalsOf(element)?.name ?? "";
  const tooltip = role === "none" ? null : element.getAttribute("title");
  return (
    [tooltip, element.getAttribute("placeholder"), element.getAttribute("aria-placeholder")].find(hasText) ?? content
  );
}

function labelText(label: Element, context: NameContext, isSubject: boolean = false): string {
  if (context.visited.has(label) && !isSubject) return "";
  const hidden = !label.checkVisibility({ visibilityProperty: true }) && displayOf(label, context.pass) !== "contents";
  return textAlternative(
    label,
    { ...context, withHidden: hidden || label.closest("[aria-hidden=true]") !== null },
    isSubject,
  );
}

/** A field inside another element's label contributes its value to the name. */
function embeddedValue(element: Element, role: string, context: NameContext): string | undefined {
  if (!/^(?:textbox|searchbox|combobox|listbox|slider|spinbutton|progressbar|meter|scrollbar)$/.test(role))
    return undefined;
  if (isSecretField(element, context.pass)) return MASK;
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(" ");
  const declared = element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow");
  if (declared !== null) return declared;
  if ("value" in element && !element.localName.includes("-")) return String(element.value);
  if (role !== "listbox") return contentText(element, context);
  return [...element.querySelectorAll("[aria-selected=true]")]
    .map((option) => textAlternative(option, context, false))
    .join(" ");
}

const CAPTIONS = new Map([
  ["fieldset", "legend"],
  ["table", "caption"],
  ["figure", "figcaption"],
]);
const BUTTON_DEFAULTS = new Map([
  ["submit", "Submit"],
  ["reset", "Reset"],
  ["button", ""],
]);

function nativeLabel(element: Element, context: NameContext): string | null | undefined {
  const labels = labelsOf(element, context.pass)
    .map((label) => labelText(label, context))
    .join(" ");
  if (hasText(labels)) return labels;
  if (element instanceof HTMLInputElement) {
    if (element.type === "image")
      return [element.alt, element.getAttribute("value"), element.title].find(hasText) ?? "Submit";
    return BUTTON_DEFAULTS.has(element.type)
      ? (element.getAttribute("value") ?? BUTTON_DEFAULTS.get(element.type))
      : undefined;
  }
  const tag = element.localName;
  if (tag === "img" || tag === "area") return element.getAttribute("alt");
  if (tag === "optgroup" || tag === "option") return element.getAttribute("label");
  if (element instanceof SVGElement) return element.querySelector(":scope > title")?.textContent;
  const caption = CAPTIONS.has(tag) && element.querySelector(`:scope > ${CAPTIONS.get(tag)}`);
  return caption ? labelText(caption, context) : undefined;
}

function contentText(element: Element, context: NameContext): string {
  const { pass, visited, withHidden } = context;
  if (NON_TEXT_TAGS.has(element.localName) || element.localName === "input") return "";
  const style = styleOf(element, pass);
  const showsText = withHidden || isVisibleStyle(element, pass);
  let text = generatedName(element, "::before", pass);
  const children = childrenOf(element);
  children.push(...referencedBy(element, "aria-owns"));
  for (const child of children) {
    if (child instanceof Text) text += showsText ? transformed(child.data, style.textTransform) : "";
    else if (child instanceof Element && !visited.has(child)) {
      const display = displayOf(child, pass);
      if (!withHidden && (display === "none" || child.getAttribute("aria-hidden") === "true")) continue;
      if (!withHidden && !context.referenced && isExcludedFromName(child, element, pass)) continue;
      const part =
        withHidden || isVisibleStyle(child, pass)
          ? textAlternative(child, context, false)
          : contentText(child, context);
      text += isInline(display) && child.localName !== "br" ? part : ` ${part} `;
    }
  }
  return text + generatedName(element, "::after", pass);
}

/** Short screen-reader-only text is part of a name. Long hidden text is not, nor are the child items of a tree item. */
function isExcludedFromName(child: Element, parent: Element, pass: Pass): boolean {
  if (parent.getAttribute("role") === "treeitem" && roleOf(child) === "group") return true;
  const isLong = child.textContent.trim().length > MAX_HIDDEN_LENGTH;
  if (!isLong && ![child.previousSibling, child.nextSibling].some((node) => node instanceof Text && hasText(node.data)))
    return false;
  const hiddenReason = hiddenBy(child, pass);
  const isHidden = hiddenReason
    ? isLong || hiddenReason === "transparent"
    : child.childElementCount === 0 && child.textContent !== "" && hasIllegibleText(child, pass);
  return isHidden && !appearsOnHover(child, pass);
}

function transformed(text: string, transform: string): string {
  if (transform === "uppercase") return text.toUpperCase();
  if (transform === "lowercase") return text.toLowerCase();
  return transform === "capitalize" ? text.replace(/(?<=^|\s)\p{L}/gu, (letter) => letter.toUpperCase()) : text;
}
