/** Where the page may be asking something: its dialogs, and whatever has a button that answers. */

import { isDialog } from "../aria/roles.ts";
import { isEditable, isTextField } from "../aria/states.ts";
import { type Pass, queryAll } from "../dom/pass.ts";
import { closest, contains, parentOf } from "../dom/tree.ts";
import { isVisibleToUser } from "../dom/visibility.ts";
import { buttonsWhere, says } from "./buttons.ts";
import { isBehindModal, isLayer, modalOf } from "./layers.ts";

const ANSWER = /^(?:cancel|no|yes\b.*|ok)$/i;

const MAX_PLACES = 20;

export interface Place {
  element: Element;
  /** It lies in the page's flow, where buttons with such words may be a record's own. */
  isInline: boolean;
}

function placeOf(button: Element, pass: Pass): Place | undefined {
  const layer = closest(button, (outer) => isLayer(outer, pass) || isDialog(outer) || outer.role === "tooltip");
  const element = layer ?? parentOf(button);
  return element ? { element, isInline: !layer } : undefined;
}

/** The topmost is last. */
export function placesOfQuestions(pass: Pass): Place[] {
  const modal = modalOf(document, pass)?.dialog;
  const declared = queryAll("[role=alertdialog],:is([role=dialog],[role=tooltip]):has(button)", pass).filter(
    (each) => isVisibleToUser(each, pass) && !isBehindModal(each, pass),
  );
  const places = [
    ...[modal ?? [], declared].flat().map((element) => ({ element, isInline: false })),
    ...buttonsWhere((button) => says(button, ANSWER), pass)
      .slice(0, MAX_PLACES)
      .flatMap((button) => placeOf(button, pass) ?? []),
  ];
  return [...new Map(places.map((place) => [place.element, place])).values()];
}

/** It wants more than a yes. */
export function hasEmptyField(place: Element, pass: Pass): boolean {
  return queryAll("input,textarea", pass).some(
    (field) =>
      contains(place, field) &&
      isTextField(field) &&
      isEditable(field) &&
      field.value === "" &&
      isVisibleToUser(field, pass),
  );
}
