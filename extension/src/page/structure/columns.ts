/** In a table of fields, such as an invoice's lines, a person reads each field's label at the top of its column. */
import { roleOf } from "../aria/roles.ts";
import { maskText } from "../aria/secrets.ts";
import { isTextField } from "../aria/states.ts";
import { boxOf, type Pass, perPass } from "../dom/pass.ts";
import { shownText } from "../dom/text.ts";
import { closest, enclosing, parentOf } from "../dom/tree.ts";
import { labelOf } from "./labels.ts";

const TABLE = "table,[role=table],[role=grid]";

/** In pixels: how far a cell's edges may be from its header's. */
const SLACK = 2;

const headersOf = perPass((table: Element): Element[] =>
  [...table.querySelectorAll("th,[role=columnheader]")].filter(
    (cell) => roleOf(cell) === "columnheader" && enclosing(cell, TABLE) === table,
  ),
);

/** The nearest header above, if that is of this one column, and the control is all that its cell has. */
export function columnHeaderOf(control: Element, pass: Pass): string {
  const cell = closest(parentOf(control), (outer) => /^(?:grid)?cell$/.test(roleOf(outer)));
  const table = cell && enclosing(cell, TABLE);
  if (!table || shownText(cell, pass) !== shownText(control, pass)) return "";
  if (isTextField(control) && /\p{L}/u.test(labelOf(control, pass))) return "";
  const own = boxOf(cell, pass);
  const header = headersOf(table, pass).findLast((each) => {
    const { left, right, top } = boxOf(each, pass);
    return top < own.top && left < own.right - SLACK && right > own.left + SLACK;
  });
  const isAligned = (side: "left" | "right"): boolean =>
    header !== undefined && Math.abs(boxOf(header, pass)[side] - own[side]) <= SLACK;
  return header && isAligned("left") && isAligned("right") ? maskText(shownText(header, pass)) : "";
}
