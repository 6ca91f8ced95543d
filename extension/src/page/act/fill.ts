import { TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import { MASK, type NotYet, type PageValue, type StepArgs, type StepValue } from "../../common/page-api.ts";
import { drawingOf } from "../aria/drawn-text.ts";
import { faceOf } from "../aria/face.ts";
import { isEditingHost, roleOf } from "../aria/roles.ts";
import { isSecretField, markAsSecret, maskText } from "../aria/secrets.ts";
import { checkedState, isReadOnly, isTextField, rawValue } from "../aria/states.ts";
import { Pass, queryAll } from "../dom/pass.ts";
import { closest, focusedElement, matches, shadowOf } from "../dom/tree.ts";
import { isRendered } from "../dom/visibility.ts";
import { labelOf } from "../rows/context.ts";
import { action } from "./action.ts";
import { checkReachable, checkUsable, moveCaretToEnd, readOnly, takeFocus } from "./focus.ts";
import { roleAndName } from "./not-yet.ts";
import { compareValues } from "./same-value.ts";
import { timers } from "./timers.ts";
import { REVERT_MS } from "./toggle.ts";

/** Inputs that take no typed text, each with a description of its value's format. */
const FORMATS = new Map([
  ["date", "a date like 2026-03-09"],
  ["time", "a time like 14:30"],
  ["datetime-local", "a date and time like 2026-03-09T14:30"],
  ["month", "a month like 2026-03"],
  ["week", "a week like 2026-W11"],
  ["color", "a colour like #ff8800"],
  ["range", "a number"],
]);

const FIELDS = "input,textarea,[contenteditable]";

let last: { field: Element; label: string; expected: string } | undefined;

const isField = (element: Element): boolean => isTextField(element) || isEditingHost(element);

/** The hidden field of a code editor holds only a scrap, so its text is what the editor has drawn. */
function heldBy(field: Element, pass: Pass): string {
  return (faceOf(field, pass) ? drawingOf(field, pass)?.text : rawValue(field, pass)) ?? "";
}

/** The field that an element is, labels, is part of, or is a wrapper of. */
export function fieldAt(element: Element, pass: Pass): Element | undefined {
  const own = [element.closest("label")?.control, closest(element, isField)].find(
    (candidate) => candidate && isField(candidate),
  );
  if (isField(element) || own) return isField(element) ? element : (own ?? undefined);
  if (/^(?:button|link)$/.test(roleOf(element))) return undefined;
  const [only, another] = [...(shadowOf(element) ?? element).querySelectorAll(FIELDS)].filter(
    (inner) => isField(inner) && isRendered(inner, pass),
  );
  return another ? undefined : only;
}

export function beginFill(
  target: Element,
  { value, append, secret }: StepArgs<"beginFill">,
  pass: Pass,
): StepValue<"beginFill"> | NotYet {
  const field = fieldAt(target, pass);
  if (!field) return notAField(target, pass);
  const notYet =
    checkUsable(field, pass) ?? checkReachable(field, pass) ?? (isReadOnly(field) ? readOnly(field, pass) : undefined);
  if (notYet) return notYet;
  if (secret) markAsSecret(field, value);
  const expected = (append ? heldBy(field, pass) : "") + value.replace(/\r\n?/g, "\n");
  last = { field, label: labelOf(field, pass), expected };
  if (field instanceof HTMLInputElement && FORMATS.has(field.type)) {
    last.expected = setDirectly(field, value, pass);
    return "done";
  }
  rejectInvalidValue(field, expected, pass);
  const refused = takeFocus(field, true, pass);
  if (refused) return refused;
  if (value === "" && (append || heldBy(field, pass) === "")) {
    action.begin(field);
    return "done";
  }
  if (faceOf(field, pass)) return "keys";
  if (append) moveCaretToEnd(field);
  else if (isTextField(field)) field.select();
  return isTextField(field) ? "insert" : "keys";
}

function notAField(element: Element, pass: Pass): NotYet {
  if (element.hasAttribute("contenteditable") || roleOf(element) === "textbox") return readOnly(element, pass);
  const instead =
    element instanceof HTMLSelectElement
      ? "`select`"
      : checkedState(element) !== undefined
        ? "`check`"
        : matches(element, "input[type=file]")
          ? "`upload`"
          : "`click`, or name a field";
  throw new TabreinError(
    "invalid_params",
    `${roleAndName(element, pass)} is not a field that takes text`,
    `use ${instead}`,
    { reason: "element_not_editable" },
  );
}

function rejected(field: Element, problem: string, hint: string, pass: Pass): TabreinError {
  const value = heldBy(field, pass);
  const actual = value && isSecretField(field, pass) ? MASK : maskText(value);
  return new TabreinError(
    "value_rejected",
    `${roleAndName(field, pass)} ${problem}; it holds ${actual === MASK ? MASK : quote(actual, 200)}`,
    hint,
    { actual, actual_length: value.length },
  );
}

/** A number field drops letters as they are typed, and a single-line field turns line breaks into spaces. */
function rejectInvalidValue(field: Element, expected: string, pass: Pass): void {
  if (!(field instanceof HTMLInputElement)) return;
  if (field.type === "number" && !/^(?:-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)?$/i.test(expected.trim()))
    throw rejected(field, "takes a number like 12.5", "nothing was changed", pass);
  if (expected.trimEnd().includes("\n"))
    throw rejected(field, "takes one line", "nothing was changed; leave the line breaks out", pass);
}

/** Sets the value without typing. Returns it as the browser has normalized it. */
function setDirectly(input: HTMLInputElement, typed: string, pass: Pass): string {
  const value = typed.trim();
  const clone = input.cloneNode() as HTMLInputElement;
  clone.value = value;
  const isAccepted =
    input.type === "range"
      ? value !== "" && Number(clone.value) === Number(value)
      : input.type === "color"
        ? clone.value === value.toLowerCase()
        : clone.value !== "" || value === "";
  const bounds = [
    input.min && `from ${quote(input.min, 30)}`,
    input.max && `to ${quote(input.max, 30)}`,
    input.step && `in steps of ${quote(input.step, 30)}`,
  ].filter(Boolean);
  if (!isAccepted)
    throw rejected(
      input,
      `takes ${[FORMATS.get(input.type), ...bounds].join(" ")}`,
      "nothing was changed; write the value in that form",
      pass,
    );
  action.begin(input);
  input.focus();
  input.value = clone.value;
  dispatchInputAndChange(input);
  return clone.value;
}

export function dispatchInputAndChange(field: Element): void {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * Fails unless the field holds what was asked, or the same in another format, after the page's short timers have run.
 */
export async function readBack(): Promise<PageValue<"readBack">> {
  await timers.drained(REVERT_MS, REVERT_MS * 3);
  if (!last)
    throw new TabreinError(
      "value_rejected",
      "the page was replaced before the field could be read back",
      "take a snapshot",
    );
  const pass = new Pass();
  const { expected, label } = last;
  const replacements = (): Element[] =>
    queryAll(FIELDS, pass).filter(
      (other) => isField(other) && labelOf(other, pass) === label && isRendered(other, pass),
    );
  const field = last.field.isConnected
    ? last.field
    : (replacements().find((replacement, _, all) => replacement === focusedElement() || all.length === 1) ??
      last.field);
  if (faceOf(field, pass)) return readDrawing(field, expected, pass);
  const actual = rawValue(field, pass) ?? "";
  const outcome = compareValues(expected, actual, isTextField(field) ? "field" : "editor");
  if (outcome === "same" || (outcome === "reformatted" && !field.matches("[type=password]")))
    return { value_length: actual.length, reformatted: outcome === "reformatted" };
  const limit =
    isTextField(field) && field.maxLength >= 0 && expected.length > field.maxLength ? field.maxLength : undefined;
  if (limit !== undefined)
    throw rejected(
      field,
      `takes at most ${limit} characters`,
      "shorten the value; for a code with a box for each character, use `type`",
      pass,
    );
  throw rejected(field, "did not keep the value", "the page changed or refused it; `type` sends it key by key", pass);
}

/** Indentation counts. Of a long text, an editor draws only the end, where its caret is. */
function readDrawing(field: Element, expected: string, pass: Pass): PageValue<"readBack"> {
  const [wanted, drawn] = [expected, heldBy(field, pass)].map((text) => text.replace(/ +$/gm, "").trimEnd());
  if (wanted === drawn || (drawingOf(field, pass)?.fillsFace && wanted?.endsWith(`\n${drawn}`)))
    return { value_length: expected.length, reformatted: false };
  throw rejected(
    field,
    "does not show the value as it was given",
    "the keys were sent, so look before you try again; for a terminal, use `type`",
    pass,
  );
}
