/** A row of boxes that each take one character of a code. */

import { TabreinError } from "#protocol/errors.ts";
import { plural } from "#protocol/text.ts";
import type { Filled } from "../../../common/routine.ts";
import { boxOf, type Pass } from "../../dom/pass.ts";
import { parentOf } from "../../dom/tree.ts";
import { fieldAt, fieldsIn } from "../field.ts";
import { checkEditable, checkReachable, checkUsable } from "../focus.ts";
import { passing, press, reaction } from "../moves.ts";
import { type Reading, readBack } from "../read-back.ts";
import { type Moves, routine } from "../routine.ts";

const MIN_BOXES = 3;
const MAX_DEPTH = 4;

const charactersOf = (code: string): string[] => [...code.replace(/[\s-]/g, "")];

function isBox(field: Element, pass: Pass): field is HTMLInputElement {
  if (!(field instanceof HTMLInputElement)) return false;
  const { width, height } = boxOf(field, pass);
  return field.maxLength === 1 || field.size === 1 || width < Math.max(height * 1.3, 30);
}

/** The boxes that a code is meant for, when the target is the first of them or their wrapper. */
export function codeBoxesAt(target: Element, code: string, pass: Pass): HTMLInputElement[] | undefined {
  const field = fieldAt(target, pass);
  const { length } = charactersOf(code);
  if (field && (length < 2 || !isBox(field, pass))) return undefined;
  let fields = field ? [field] : fieldsIn(target, pass);
  for (let outer = field && parentOf(field), depth = 0; outer && depth < MAX_DEPTH; outer = parentOf(outer), depth++) {
    const inside = fieldsIn(outer, pass);
    const top = boxOf(field as Element, pass).top;
    const row = inside.filter((other) => isBox(other, pass) && Math.abs(boxOf(other, pass).top - top) < 4);
    if (row.length > fields.length) fields = row;
  }
  const boxes = fields.filter((each) => isBox(each, pass));
  if (boxes.length < MIN_BOXES || boxes.length < fields.length) return undefined;
  if (length === 0 || (length === boxes.length && (!field || field === boxes[0]))) return boxes;
  // Narrow fields may as well take several characters each.
  if (field && (field as HTMLInputElement).maxLength !== 1) return undefined;
  throw new TabreinError(
    "value_rejected",
    length === boxes.length
      ? "the target is not the first box of the code"
      : `the code has ${plural(length, "character")}, and there are ${boxes.length} boxes`,
    "nothing was changed; give the whole code to the first box",
  );
}

export async function* fillCodeBoxes(boxes: HTMLInputElement[], code: string): Moves<Filled> {
  const [first] = boxes as [HTMLInputElement];
  const characters = charactersOf(code);
  yield* passing((pass) => checkUsable(first, pass) ?? checkReachable(first, pass) ?? checkEditable(first, pass));
  expectCode(boxes, characters.join(""));
  // A page may send the code off whenever all boxes are full, so none of an earlier one may be left.
  for (const box of boxes.toReversed()) {
    if (box.value === "") continue;
    yield press(box, ["Backspace"], () => box.select());
    await reaction();
  }
  const result = { value_length: characters.length, reformatted: false };
  for (const [index, character] of characters.entries()) {
    const box = boxes[index] as HTMLInputElement;
    if (index === characters.length - 1) routine.assume(result);
    yield press(box, [character]);
    // The page may move the focus a little later.
    await reaction();
  }
  return result;
}

function expectCode(boxes: HTMLInputElement[], code: string): void {
  const read = (first: Element): Reading => {
    if (first !== boxes[0]) return { doubt: "the page has drawn the boxes anew" };
    const held = boxes.map(({ value }) => value).join("");
    if (held === code) return {};
    const isMasked = /^(\P{L})\1+$/u.test(held) && !/\d/.test(held) && [...held].length === [...code].length;
    if (isMasked || held.toLowerCase() === code.toLowerCase())
      return { filled: { value_length: code.length, reformatted: true } };
    const refusal = new TabreinError(
      "value_rejected",
      held === "" ? "the code was typed, and the boxes are empty" : "the boxes did not keep the code as it was typed",
      "the page may have checked the code and refused it; take a snapshot before you try again",
      { actual_length: held.length },
    );
    return { refusal };
  };
  readBack.expect(boxes[0] as Element, { kind: "other", isOwnElement: true, read });
}
