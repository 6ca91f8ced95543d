/** Finds out what kind of field a target is, and begins the routine that fills it. */
import { TabreinError } from "#protocol/errors.ts";
import type { NotYet, StepArgs } from "../../common/page-api.ts";
import type { Filled, Turn } from "../../common/routine.ts";
import { roleOf } from "../aria/roles.ts";
import { isSecretField, markAsSecret } from "../aria/secrets.ts";
import { checkedState, isTextField } from "../aria/states.ts";
import { Pass } from "../dom/pass.ts";
import { enclosing, matches } from "../dom/tree.ts";
import { labelOf } from "../structure/labels.ts";
import { fieldAt, fieldsIn, isKeyCatcher } from "./field.ts";
import { checkEditable, checkReachable, checkUsable } from "./focus.ts";
import { passing, required } from "./moves.ts";
import { listed, readOnly, roleAndName } from "./not-yet.ts";
import { readBack } from "./read-back.ts";
import { type Moves, routine } from "./routine.ts";
import { cellAt, editCell } from "./widgets/cell.ts";
import { codeBoxesAt, fillCodeBoxes } from "./widgets/code-boxes.ts";
import { fillEditor } from "./widgets/editor.ts";
import { fillNativePicker, isNativePicker } from "./widgets/native-picker.ts";
import { fillSegments, segmentsAt } from "./widgets/segments.ts";
import { fillSlider } from "./widgets/slider.ts";
import { fillTextField } from "./widgets/text-field.ts";

type Request = StepArgs<"fill">;

export function fill(target: Element, given: Request, pass: Pass): Promise<Turn<Filled> | NotYet> | NotYet {
  const request = { ...given, value: given.value.replace(/\r\n?/g, "\n") };
  const { value, append, secret } = request;
  const field = fieldAt(target, pass);
  if (field && secret) markAsSecret(field, value);
  const group = fillGroup(target, request, pass);
  const cell = group || field ? undefined : cellAt(target);
  const moves =
    group ??
    (field && fillField(field, request)) ??
    (cell && editCell(cell, value, (editor) => fillField(editor, { ...request, isInCell: true })));
  if (!moves) return notAField(target, pass);
  // A group of fields is recorded by its first one, which has a name.
  const subject = field ?? cell ?? fieldsIn(target, pass)[0] ?? target;
  const isSecret = secret || isSecretField(subject, pass);
  return routine.begin(subject, request.submits ? beforeEnter(moves) : moves, {
    step: "fill",
    replacesLast: !append,
    params: append ? { clear_before: false } : undefined,
    typed: {
      label:
        (group && labelOf(enclosing(subject, "[role=group]") ?? target, pass)) ||
        labelOf(subject, pass) ||
        (subject.getAttribute("name") ?? ""),
      isEmpty: value === "",
      value: isSecret ? undefined : value,
    },
  });
}

/** Enter must not send the form with another value in this field, or in an earlier one. */
async function* beforeEnter(moves: Moves<Filled>): Moves<Filled> {
  const result = yield* moves;
  yield* required();
  readBack.refuseIfLost();
  readBack.update({ isSubmitted: true });
  return result;
}

/** For several fields that stand for one value. */
function fillGroup(target: Element, { value, append, secret }: Request, pass: Pass): Moves<Filled> | undefined {
  const boxes = append ? undefined : codeBoxesAt(target, value, pass);
  if (secret) for (const box of boxes ?? []) markAsSecret(box, value);
  if (boxes) return fillCodeBoxes(boxes, value);
  const segments = segmentsAt(target, value, pass);
  return segments && fillSegments(segments, value);
}

async function* fillField(field: Element, request: Request & { isInCell?: boolean }): Moves<Filled> {
  const { value, append } = request;
  yield* passing((pass) => checkUsable(field, pass) ?? checkReachable(field, pass) ?? checkEditable(field, pass));
  if (isNativePicker(field)) return yield* fillNativePicker(field, value);
  if (isTextField(field) && !isDrawnElsewhere(field)) return yield* fillTextField(field, request);
  const role = roleOf(field);
  if (role === "slider") return yield* fillSlider(field, value);
  if (role === "spinbutton") return yield* fillSegments([field], value);
  return yield* fillEditor(field, value, append);
}

function isDrawnElsewhere(field: Element): boolean {
  return field instanceof HTMLTextAreaElement && isKeyCatcher(field, new Pass());
}

function notAField(element: Element, pass: Pass): NotYet {
  if (element.hasAttribute("contenteditable") || roleOf(element) === "textbox") return readOnly(element, pass);
  const fields = fieldsIn(element, pass);
  const instead = /^(?:combobox|listbox)$/.test(roleOf(element))
    ? "use `select`"
    : checkedState(element) !== undefined
      ? "use `check`"
      : matches(element, "input[type=file]")
        ? "use `upload`"
        : fields.length > 1
          ? `name one of its fields: ${listed(fields, pass)}`
          : "use `click`, or name a field";
  throw new TabreinError("invalid_params", `${roleAndName(element, pass)} is not a field that takes text`, instead, {
    reason: "element_not_editable",
  });
}
