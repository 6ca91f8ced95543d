/** A date or a time that is edited in segments, each a spin button. A lone spin button is one segment. */

import { TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import type { Filled } from "../../../common/routine.ts";
import { isTextField } from "../../aria/states.ts";
import { Pass } from "../../dom/pass.ts";
import { normalizeText } from "../../dom/text.ts";
import { closest, matches, parentOf } from "../../dom/tree.ts";
import { ariaNumber, checkRange, fieldsIn, rejected } from "../field.ts";
import { checkEditable, checkUsable } from "../focus.ts";
import { byScript, passing, press, reaction } from "../moves.ts";
import { type Reading, readBack } from "../read-back.ts";
import { type Moves, routine } from "../routine.ts";
import { stepTo } from "./slider.ts";

const ISO = /^(?:(\d{4})-(\d\d)(?:-(\d\d))?)?(?:(?:^|[T ])(\d\d?):(\d\d)(?::(\d\d))?)?$/;

const isSegment = (element: Element): boolean => matches(element, "[role=spinbutton]") && !isTextField(element);

const tokensOf = (value: string): string[] => value.match(/\d+|\p{L}+/gu) ?? [];

const textOf = (segment: Element): string => normalizeText(segment.textContent).replace(/\p{Cf}/gu, "");

/** The segments of the field that the target is, or is part of when the value is for more than one. */
export function segmentsAt(target: Element, value: string, pass: Pass): Element[] | undefined {
  const inside = (outer: Element): Element[] => fieldsIn(outer, pass).filter(isSegment);
  const isOne = isSegment(target);
  if (isOne && (/^-?[\d.]*$/.test(value) || tokensOf(value).length < 2)) return undefined;
  // A hidden input beside the segments carries their value into a form, and has their label.
  const isCarrier = matches(target, "input[aria-hidden=true]");
  if (isTextField(target) && !isCarrier) return undefined;
  const group = isOne
    ? closest(parentOf(target), (outer) => inside(outer).length > 1)
    : isCarrier
      ? parentOf(target)
      : target;
  const segments = group ? inside(group) : [];
  return segments.length > 1 ? segments : undefined;
}

/** What to type into each segment. Which part of a date a segment is for shows in its range. */
function partsFor(segments: Element[], value: string): string[] | undefined {
  const [whole, year, month, day, hour, minute, second] = ISO.exec(value) ?? [];
  if (segments.length === 1 || value === "") return segments.map(() => value);
  if (!whole) return tokensOf(value).length === segments.length ? tokensOf(value) : undefined;
  const left = { year, month, day, hour, minute, second, period: hour && (Number(hour) < 12 ? "A" : "P") };
  const take = (...names: (keyof typeof left)[]): string | undefined => {
    const name = names.find((each) => left[each] !== undefined);
    const part = name && left[name];
    if (name) left[name] = undefined;
    return part;
  };
  const parts = segments.map((segment) => {
    const max = ariaNumber(segment, "valuemax") ?? 0;
    if (max > 99) return take("year");
    if (max === 59) return take("minute", "second");
    if (max >= 28 && max <= 31) return take("day");
    if (max === 23 || max === 24) return take("hour");
    if (max === 12 && left.month !== undefined) return take("month");
    if (max >= 11 && max <= 12 && left.hour !== undefined)
      return String(Number(take("hour")) % 12 || 12).padStart(2, "0");
    return take("period");
  });
  const isUsedUp = Object.entries(left).every(([name, part]) => name === "period" || part === undefined);
  return isUsedUp && !parts.includes(undefined) ? (parts as string[]) : undefined;
}

function holds(segment: Element, part: string): boolean {
  const text = textOf(segment);
  if (part === "") return !/\d/.test(text);
  if (Number.isNaN(Number(part))) return text.toLowerCase().startsWith(part.toLowerCase());
  return /^-?[\d.]+$/.test(text) ? Number(text) === Number(part) : ariaNumber(segment, "valuenow") === Number(part);
}

export async function* fillSegments(segments: Element[], typed: string): Moves<Filled> {
  const [first] = segments as [Element];
  const value = typed.trim();
  const shown = (): string => segments.map(textOf).join(" ");
  yield* passing((pass) => checkUsable(first, pass) ?? checkEditable(first, pass));
  const parts = partsFor(segments, value);
  if (!parts)
    throw new TabreinError(
      "value_rejected",
      `${quote(value, 60)} does not fit the field's ${segments.length} parts, ${quote(shown(), 60)}`,
      "nothing was changed; write it like 2026-03-09, 14:30 or 2026-03-09T14:30, or in the field's own order",
    );
  const pairs = segments.map((segment, index) => ({ segment, part: parts[index] as string }));
  // How many days there are depends on the month, and so does not count yet.
  for (const { segment, part } of pairs)
    if (part !== "" && (segments.length === 1 || Number(part) > 31)) checkRange(segment, Number(part), new Pass());
  const result = { value_length: value.length, reformatted: false };
  const read = (now: Element, pass: Pass): Reading => {
    const held = now === first ? segments : (segmentsAt(now, value, pass) ?? [now]);
    if (held.length !== parts.length) return { doubt: "the page has drawn the field anew" };
    if (held.every((segment, index) => holds(segment, parts[index] as string))) return {};
    const hint = "the app refused or changed a part of it";
    return { refusal: rejected(now, "did not take the value", hint, pass, held.map(textOf).join(" ")) };
  };
  readBack.expect(first, { kind: "other", isOwnElement: true, read });
  routine.assume(result);
  // A second round is for a day that the earlier month did not have.
  for (const { segment, part } of [...pairs, ...pairs]) {
    if (holds(segment, part)) continue;
    const keys =
      part === "" ? [...textOf(segment)].map(() => "Backspace") : /\d/.test(part) ? [...part] : [part[0] as string];
    const before = textOf(segment);
    yield press(segment, keys);
    await reaction();
    if (textOf(segment) === before && !holds(segment, part) && /^-?[\d.]+$/.test(part))
      yield* stepTo(segment, Number(part));
  }
  yield byScript(undefined, () => segments.forEach((segment) => void (segment as HTMLElement).blur()));
  return result;
}
