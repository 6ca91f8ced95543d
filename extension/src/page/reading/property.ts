/** What `get` tells of an element. */

import type { Control } from "#protocol/commands/get.ts";
import { type Box, MASK, type NotYet, type PropertyQuery } from "../../common/page-api.ts";
import { isVisible, stateOf, valueElementOf } from "../actions/examine.ts";
import { fieldAt } from "../actions/field.ts";
import { notVisible } from "../actions/not-yet.ts";
import { dropdownAt } from "../actions/select.ts";
import { toggleAt } from "../actions/toggle.ts";
import { isAvailableToUser } from "../aria/available.ts";
import { isDrawnDropdown } from "../aria/clickable.ts";
import { boxAroundControl, textsIn } from "../aria/control-box.ts";
import { isControl, roleOf } from "../aria/roles.ts";
import { isSecretField, maskText } from "../aria/secrets.ts";
import { isEditable, isTextField, rawValue, shownValue } from "../aria/states.ts";
import { boxOf, type Pass, styleOf } from "../dom/pass.ts";
import { shownText } from "../dom/text.ts";
import { enclosing, matches } from "../dom/tree.ts";
import { columnHeaderOf } from "../structure/columns.ts";
import { toggleState } from "../structure/drawn-toggle.ts";
import { isDeclaredRow, isRow as isListed } from "../structure/rows.ts";
import { rowsWithMore } from "../targets/best-match.ts";
import { labelBeside, printedWordsOf } from "../targets/printed-words.ts";
import { refs } from "../targets/refs/ref-table.ts";
import { cellText } from "./table/cell-text.ts";
import { cellsOf, isRow, markedRowsOf } from "./table/structure.ts";

/** The text of what nobody can see is not given. */
export function getProperty(element: Element, query: PropertyQuery, pass: Pass): { value: unknown } | NotYet {
  const isShown = isAvailableToUser(enclosing(element, "select") ?? element, pass);
  if (!isShown && /^(?:text|value|box|element)$/.test(query.what)) return notVisible(element, pass);
  if (!isShown && query.what === "control") return { value: { ...controlAt(element, pass), holds: [] } };
  return { value: propertyOf(element, query, pass) };
}

export function propertyOf(element: Element, { what, attribute = "" }: PropertyQuery, pass: Pass): unknown {
  switch (what) {
    case "text":
      return textOf(element, pass);
    case "value": {
      const holder = valueElementOf(element, pass);
      return masked(rawValue(holder, pass) ?? controlAt(element, pass).holds.join(", "), holder, pass);
    }
    case "attribute": {
      const value = element.getAttribute(attribute);
      return value && (/^value$/i.test(attribute) ? masked(value, element, pass) : maskText(value));
    }
    case "style":
      return maskText(styleOf(element, pass).getPropertyValue(attribute));
    case "checked": {
      const state = toggleState(toggleAt(element, pass) ?? element, pass);
      return state === undefined ? null : state === true;
    }
    case "visible":
      return isVisible(element, pass);
    case "box":
      return roundedBox(element, pass);
    case "element": {
      const around = rowsWithMore(element, pass);
      const isRecord = isListed(element, pass) && !isControl(element);
      const row = isRecord ? element : (around.find(isDeclaredRow) ?? around[0]);
      const [text, rowText] = [element, row].map((each) => (each ? maskText(shownText(each, pass)) : ""));
      return { ...refs.summarize(element, pass), text, row: rowText };
    }
    case "control":
      return controlAt(element, pass);
    default:
      return stateOf(element, what, pass) === what;
  }
}

export function roundedBox(element: Element, pass: Pass): Box {
  const { x, y, width, height } = boxOf(element, pass);
  return { x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) };
}

function masked(value: string, holder: Element, pass: Pass): string {
  return value && isSecretField(holder, pass) ? MASK : maskText(value);
}

function textOf(element: Element, pass: Pass): string {
  if (element instanceof HTMLOptionElement) return element.hidden && !element.selected ? "" : maskText(element.label);
  if (matches(element, "input,select,textarea"))
    return shownValue(element, pass) ?? element.getAttribute("value") ?? "";
  const own = (box: Element): string => cellText(box, { isHeader: true, peer: undefined }, pass);
  const line = (row: Element): string => cellsOf(row, pass).map(own).join("\t");
  // As `innerText` has them.
  if (isRow(element)) return line(element);
  const rows = matches(element, "table,thead,tbody") ? markedRowsOf(element, pass) : [];
  return rows[0] ? rows.map(line).join("\n") : own(element);
}

const MAX_LABELS = 4;

const RADIOS = "input[type=radio],[role=radio]";

function controlAt(element: Element, pass: Pass): Control {
  const labels = [labelBeside(element, pass), ...printedWordsOf(element, pass), columnHeaderOf(element, pass)]
    .filter(Boolean)
    .slice(0, MAX_LABELS);
  return { ...valueAt(element, pass), labels: labels.map((label) => maskText(label)) };
}

function valueAt(element: Element, pass: Pass): Omit<Control, "labels"> {
  const { ref } = refs.summarize(element, pass);
  const own = enclosing(element, "label")?.control ?? element;
  if (matches(own, "input[type=file]")) return { ref, kind: "file", holds: [] };
  const radios = [...own.querySelectorAll(RADIOS)];
  if (radios.length > 1) return { ref, kind: "radios", holds: [] };
  const [field, dropdown] = [fieldAt(own, pass), dropdownAt(own, pass)];
  if (dropdown instanceof HTMLSelectElement)
    return { ref, kind: "list", holds: [...dropdown.selectedOptions].map(({ label }) => maskText(label)) };
  const takesText = field !== undefined && isTextField(field) && isEditable(field);
  const opensList = dropdown && (/^(?:combobox|listbox)$/.test(roleOf(dropdown)) || isDrawnDropdown(dropdown, pass));
  const toggle = field || opensList ? undefined : toggleAt(own, pass);
  if (toggle) return { ref, kind: "tick", holds: [String(toggleState(toggle, pass))] };
  const value = (field && shownValue(field, pass)) ?? "";
  if (!dropdown || (field && (!opensList || field.hasAttribute("list")))) return { ref, kind: "text", holds: [value] };
  const texts = textsIn(boxAroundControl(dropdown, pass), pass, []).map(({ text }) => maskText(text));
  return { ref, kind: takesText ? "list or text" : "list", holds: [value, ...texts].filter(Boolean) };
}
