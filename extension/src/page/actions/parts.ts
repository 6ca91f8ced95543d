import type { Target } from "#protocol/target.ts";
import { holdsValue } from "../aria/clickable.ts";
import { roleOf } from "../aria/roles.ts";
import type { Pass } from "../dom/pass.ts";
import { shownText } from "../dom/text.ts";
import { closest, contains, matches, parentOf, referencedBy } from "../dom/tree.ts";
import { hasWords, withoutIcons } from "../structure/labels.ts";
import { printedMatches } from "../targets/narrowing.ts";
import { isWholeMatch } from "../targets/printed-words.ts";
import { fieldAt } from "./field.ts";

/**
 * A widget's parts often have its label too: its list, its frame, the input that carries its value. They are
 * no rivals of the widget.
 */
export function withoutParts(found: Element[], pass: Pass): Element[] {
  if (found.length < 2 || found.length > 5) return found;
  const isListOf = (list: Element, control: Element): boolean =>
    referencedBy(control, "aria-controls").includes(list) ||
    (roleOf(list) === "listbox" &&
      roleOf(control) === "combobox" &&
      list.hasAttribute("aria-labelledby") &&
      referencedBy(list, "aria-labelledby").some((label) => referencedBy(control, "aria-labelledby").includes(label)));
  const isPartOf = (part: Element, other: Element): boolean => {
    if (isListOf(part, other)) return true;
    if (contains(other, part)) return part.getAttribute("aria-hidden") === "true" || fieldAt(part, pass) === undefined;
    const isWrapper =
      contains(part, other) && fieldAt(other, pass) !== undefined && other.getAttribute("aria-hidden") !== "true";
    return (
      (isWrapper && fieldAt(part, pass) === fieldAt(other, pass)) ||
      (part.getAttribute("aria-hidden") === "true" && closest(other, (outer) => outer === parentOf(part)) !== undefined)
    );
  };
  const rest = found.filter((part) => !found.some((other) => other !== part && isPartOf(part, other)));
  return rest.length === 1 ? rest : found;
}

/**
 * What a label means where a value is set. The field that is printed as "Pharmacy" comes before one whose own label only has
 * that word, and any field before a magnifier that is called "Search" or a button that says "Add reason".
 */
export function fieldsFirst(found: Element[], target: Target, pass: Pass): Element[] {
  const { label } = target;
  if (label === undefined || target.nth !== undefined || target.regexp !== undefined || !found[0]) return found;
  const isWhole = (element: Element): boolean => isWholeMatch(element, label, pass);
  const isPlainButton = (element: Element): boolean =>
    roleOf(element) === "button" &&
    !holdsValue(element, pass) &&
    !matches(element, "[aria-haspopup],[aria-expanded],[aria-pressed]") &&
    // One that says just that may open a list.
    !(isWhole(element) && hasWords(withoutIcons(shownText(element, pass), element, pass)));
  const own = found.filter((element) => !isPlainButton(element));
  if (own.some(isWhole)) return own;
  const printed = printedMatches(target, pass).shown.filter((element) => holdsValue(element, pass));
  return [printed.filter(isWhole), own, printed].find(([first]) => first) ?? found;
}
