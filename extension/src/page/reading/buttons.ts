/** What `get submit` and `get dialogs` tell. */

import type { Button, OpenDialog, SubmitButtons } from "#protocol/commands/get.ts";
import { clip } from "#protocol/text.ts";
import { readBack } from "../actions/read-back.ts";
import { maskText } from "../aria/secrets.ts";
import { paintsRed } from "../dom/colour.ts";
import { isFrame } from "../dom/frames.ts";
import type { Pass } from "../dom/pass.ts";
import { closest, contains, focusedElement } from "../dom/tree.ts";
import { buttonsWhere, isCancel } from "../structure/buttons.ts";
import { dismissers } from "../structure/dismissers.ts";
import { submitButtons } from "../structure/main-button.ts";
import { leadOf, legibleOf, piecesOf } from "../structure/pieces.ts";
import { hasEmptyField, placesOfQuestions } from "../structure/questions.ts";
import { refs } from "../targets/refs/ref-table.ts";

const MAX_BUTTONS = 12;
const MAX_TEXT = 500;

function described(button: Element, pass: Pass): Button {
  return { ...refs.summarize(button, pass), context: "", is_red: paintsRed(button, pass) };
}

const listed = (buttons: Element[], pass: Pass): Button[] =>
  buttons.slice(-MAX_BUTTONS).map((button) => described(button, pass));

export function getSubmit(pass: Pass): SubmitButtons | null {
  // The last field is then not this document's.
  if (isFrame(focusedElement())) return null;
  const found = submitButtons(readBack.unsentControls(pass), pass);
  return found ? { main: found.main && described(found.main, pass), buttons: listed(found.buttons, pass) } : null;
}

export function getDialogs(pass: Pass): OpenDialog[] {
  return placesOfQuestions(pass).map(({ element: place, isInline }) => {
    const all = buttonsWhere((button) => contains(place, button), pass);
    const pieces = legibleOf(piecesOf(place, pass), pass).filter(
      ({ element, kind }) => kind !== "button" && kind !== "value" && !closest(element, (outer) => all.includes(outer)),
    );
    const closing = dismissers(place, all, pass);
    return {
      title: maskText(leadOf(pieces)?.text ?? ""),
      text: clip(maskText(pieces.map(({ text }) => text).join(" ")), MAX_TEXT),
      buttons: listed(
        all.filter((button) => isCancel(button) || !closing.includes(button)),
        pass,
      ),
      has_empty_field: hasEmptyField(place, pass),
      is_inline: isInline,
    };
  });
}
