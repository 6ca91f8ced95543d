import { quote } from "#protocol/text.ts";
import { MASK } from "../../common/page-api.ts";
import { drawingOf } from "../aria/drawn-text.ts";
import { editorsIn } from "../aria/face.ts";
import { isEditingHost } from "../aria/roles.ts";
import { isSecretField, maskText } from "../aria/secrets.ts";
import { isTextField, placeholderOf, shownValue, stateWords } from "../aria/states.ts";
import { isFilled } from "../dom/colour.ts";
import { generatedText } from "../dom/generated.ts";
import type { Pass } from "../dom/pass.ts";
import { boxOf, styleOf } from "../dom/pass.ts";
import { normalizeText, shownText } from "../dom/text.ts";
import { closest, focusedElement, matches, referencedBy } from "../dom/tree.ts";
import { isVisibleToUser } from "../dom/visibility.ts";
import { optionsToChooseFrom } from "../structure/closed-list.ts";
import { drawnStates, isStruck } from "../structure/drawn-state.ts";
import { withoutIcons } from "../structure/labels.ts";
import { nodeOf, type OutlineNode } from "./node.ts";
import type { InlineLink } from "./text-run.ts";
import { hasSpacer } from "./undrawn.ts";

/** A longer name is a card, whose parts are shown instead. */
export const MAX_NAME = 200;

export const SHOWS_ALL = "`snapshot --within` its ref shows all";

const MAX_VALUE = 1000;
const MAX_OPTIONS = 25;

/** Page text as a snapshot shows it. */
export function quoted(text: string, maxLength?: number): string {
  return quote(maskText(text), maxLength);
}

export function withName(role: string, name: string): string {
  return name ? `${role} ${quoted(name, MAX_NAME)}` : role;
}

/** A link on a line of its own. */
export function linkNode(link: InlineLink): OutlineNode {
  const { element, ref, name } = link;
  return { ...nodeOf("control", element, `${ref} link ${quoted(name)}`), words: name, links: [link] };
}

/**
 * All that follows the name in a control's line. A long value or list of options is cut, unless the snapshot `isOfIt`
 * alone.
 */
export function controlDetails(element: Element, role: string, name: string, isOfIt: boolean, pass: Pass): string {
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
  const value = shownValue(element, pass) ?? "";
  const placeholder =
    !value && (isTextField(element) || role === "textbox")
      ? normalizeText(placeholderOf(element) || drawnPlaceholder(element, pass))
      : "";
  const isCut = value.length > MAX_VALUE && !isOfIt;
  if (value) words.push(value === MASK ? `=${MASK}` : `=${quote(value, isCut ? MAX_VALUE : undefined)}`);
  else if (placeholder && placeholder !== name) words.push(`placeholder ${quoted(placeholder, 100)}`);
  if (role === "slider") words.push(range(element));
  const states = stateWords(element);
  words.push(...states);
  const reason = states.includes("invalid") && invalidReason(element, pass);
  if (reason) words.push(`because ${quoted(reason, MAX_NAME)}`);
  if (element instanceof HTMLSelectElement && role === "combobox") words.push(options(element, isOfIt));
  if (element.hasAttribute("aria-activedescendant") && element === focusedElement()) words.push("focused");
  if (isCut) words.push(`(${MAX_VALUE} of ${value.length} characters; ${SHOWS_ALL})`);
  if (drawingOf(element, pass)?.fillsFace || (isEditingHost(element) && hasSpacer(element, pass)))
    words.push("(only the lines near the view are drawn; `copy` gives all)");
  if (role === "canvas") {
    const editors = editorsIn(element.getRootNode(), pass);
    const isText = closest(element, (outer) => editors.has(outer)) !== undefined;
    words.push(isText ? "(a picture; `copy` on the textbox gives its text)" : "(a picture; `screenshot` shows it)");
  }
  return words.map((word) => ` ${word}`).join("");
}

/** A rich-text editor has a style sheet write its placeholder. */
function drawnPlaceholder(editor: Element, pass: Pass): string {
  return [editor, ...editor.children]
    .slice(0, 3)
    .flatMap((part) => [generatedText(part, "::before", pass), generatedText(part, "::after", pass)])
    .join("");
}

function range(slider: Element): string {
  const limit = (end: string, usual: number): number => {
    const given = Number.parseFloat(slider.getAttribute(`aria-value${end}`) ?? slider.getAttribute(end) ?? "");
    return Number.isNaN(given) ? usual : given;
  };
  return `range ${limit("min", 0)}..${limit("max", 100)}`;
}

function invalidReason(field: Element, pass: Pass): string {
  const messages = ["aria-errormessage", "aria-describedby"]
    .flatMap((attribute) => referencedBy(field, attribute))
    .filter((message) => isVisibleToUser(message, pass));
  const own = "validationMessage" in field && !isSecretField(field, pass) ? String(field.validationMessage) : "";
  return [...new Set(messages)].map((message) => shownText(message, pass)).join(" ") || own;
}

/** A control may show more than its name says: a count, a price, the chosen value. */
export function textBeyondName(element: Element, name: string, pass: Pass): string {
  const labelled = "[aria-label],[aria-labelledby],[aria-hidden=true]";
  if (!matches(element, labelled) && !(element.firstElementChild && element.querySelector(labelled))) return "";
  const shown = withoutIcons(shownText(element, pass), element, pass);
  const text = normalizeText(
    generatedText(element, "::before", pass) + shown + generatedText(element, "::after", pass),
  );
  const said = `${name} ${shownValue(element, pass) ?? ""}`.toLowerCase();
  return text
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
    ?.some((word) => !said.includes(word))
    ? text
    : "";
}

interface Listed<Option> {
  listed: Option[];
  /** A word on those that are too many to list. */
  rest: string | undefined;
}

function capped<Option>(all: Option[], isOfIt: boolean): Listed<Option> {
  const listed = isOfIt ? all : all.slice(0, MAX_OPTIONS);
  return { listed, rest: all.length > listed.length ? `+${all.length - listed.length} more` : undefined };
}

/** The options that can be chosen. */
export function listedOptions(select: HTMLSelectElement, isOfIt: boolean): Listed<HTMLOptionElement> {
  const all = [...select.options].filter(
    (option) => !option.hidden && option.style.display !== "none" && !option.matches(":disabled"),
  );
  return capped(all, isOfIt);
}

function options(select: HTMLSelectElement, isOfIt: boolean): string {
  const { listed, rest } = listedOptions(select, isOfIt);
  return optionWords(
    listed.map(({ label }) => label),
    rest,
  );
}

function optionWords(labels: string[], rest: string | undefined): string {
  return ["options", ...labels.map((label) => quoted(label, 80)), ...(rest ? [rest, `(${SHOWS_ALL})`] : [])].join(" ");
}

/** What ends the line of a drawn dropdown in which nothing is chosen yet. */
export function drawnOptions(control: Element, isOfIt: boolean, pass: Pass): string {
  const { listed, rest } = capped(optionsToChooseFrom(control, pass), isOfIt);
  return listed[0] ? ` ${optionWords(listed, rest)}` : "";
}

/** The options of a dropdown, which end its line. Page text cannot pass for them, since its quotes are escaped. */
export const OPTIONS = /^((?:[^"]|"(?:[^"\\]|\\.)*")*?)( options ".*)$/;

/** What follows a control's declared states: those that are only drawn. */
export function looksOf(control: Element, pass: Pass): string {
  const isInText = control.localName === "a" && control.parentElement?.localName === "p";
  const words = [...(isInText ? [] : drawnStates(control, pass)), ...(isStruck(control, pass) ? ["struck"] : [])];
  return words.map((word) => ` ${word}`).join("");
}

/** A bar is no higher than this. */
const MAX_BAR_HEIGHT = 30;

/** How far a progress bar without a role is filled, such as `40%`. The element is its filling. */
export function shareOfBar(element: Element, pass: Pass): string | undefined {
  const share = /(?:^|[\s;])width: ?([\d.]+)%/.exec(element.getAttribute("style") ?? "")?.[1];
  if (!share || element.hasChildNodes() || element.previousElementSibling) return undefined;
  const isBar = boxOf(element, pass).height <= MAX_BAR_HEIGHT && isFilled(element, pass);
  return isBar && (share !== "100" || /progress|bar|meter/i.test(element.parentElement?.className ?? ""))
    ? `${Math.round(Number(share))}%`
    : undefined;
}

export function isCutShort(block: Element, pass: Pass): boolean {
  return styleOf(block, pass).textOverflow === "ellipsis" && block.scrollWidth > block.clientWidth;
}
