import type { Target } from "#protocol/target.ts";
import { roleOf } from "../aria/roles.ts";
import type { Pass } from "../dom/pass.ts";
import { shownText } from "../dom/text.ts";
import { closest, contains, matches, parentOf, referencedBy } from "../dom/tree.ts";
import { hasWords, withoutIcons } from "../structure/labels.ts";
import { resolveTarget } from "../targets/narrowing.ts";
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

/** The magnifier beside a search field has the label "Search" too, and takes no value. */
export function fieldsBeforeIcons(found: Element[], target: Target, pass: Pass): Element[] {
  const isIcon = (element: Element): boolean =>
    roleOf(element) === "button" &&
    !matches(element, "[aria-haspopup],[aria-expanded],[aria-pressed]") &&
    !hasWords(withoutIcons(shownText(element, pass), element, pass));
  if (target.label === undefined || target.nth !== undefined || !found.some(isIcon)) return found;
  const { shown } = resolveTarget({ ...target, filters: [...(target.filters ?? []), { state: "field" }] }, pass);
  return shown[0] ? [...new Set([...shown, ...found.filter((element) => !isIcon(element))])] : found;
}
