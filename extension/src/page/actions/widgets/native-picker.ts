/** The browser's own date, colour and range inputs, which take no typed text. */
import { quote } from "#protocol/text.ts";
import type { Filled } from "../../../common/routine.ts";
import { Pass } from "../../dom/pass.ts";
import { dispatchInputAndChange, rejected } from "../field.ts";
import { byScript } from "../moves.ts";
import { type Moves, routine } from "../routine.ts";
import { expectText } from "./text-field.ts";

const FORMATS = new Map([
  ["date", "a date like 2026-03-09"],
  ["time", "a time like 14:30"],
  ["datetime-local", "a date and time like 2026-03-09T14:30"],
  ["month", "a month like 2026-03"],
  ["week", "a week like 2026-W11"],
  ["color", "a colour like #ff8800"],
  ["range", "a number"],
]);

export function isNativePicker(field: Element): field is HTMLInputElement {
  return field instanceof HTMLInputElement && FORMATS.has(field.type);
}

export async function* fillNativePicker(input: HTMLInputElement, typed: string): Moves<Filled> {
  const value = normalized(input, typed.trim());
  const result = { value_length: value.length, reformatted: false };
  expectText(input, value);
  routine.assume(result);
  yield byScript(input, () => {
    input.focus();
    input.value = value;
    dispatchInputAndChange(input);
  });
  return result;
}

/** The value as the browser would store it. */
function normalized(input: HTMLInputElement, value: string): string {
  const clone = input.cloneNode() as HTMLInputElement;
  clone.value = value;
  const isAccepted =
    input.type === "range"
      ? value !== "" && Number(clone.value) === Number(value)
      : input.type === "color"
        ? clone.value === value.toLowerCase()
        : clone.value !== "" || value === "";
  if (isAccepted) return clone.value;
  const bounds = [
    input.min && `from ${quote(input.min, 30)}`,
    input.max && `to ${quote(input.max, 30)}`,
    input.step && `in steps of ${quote(input.step, 30)}`,
  ].filter(Boolean);
  throw rejected(
    input,
    `takes ${[FORMATS.get(input.type), ...bounds].join(" ")}`,
    "nothing was changed; write the value in that form",
    new Pass(),
  );
}
