/** What `get submit` and `get dialogs` tell. */

import type { OpenDialog, SubmitButtons } from "#protocol/commands/get.ts";
import type { ElementSummary } from "#protocol/target.ts";
import { clip } from "#protocol/text.ts";
import { readBack } from "../actions/read-back.ts";
import { maskText } from "../aria/secrets.ts";
import { paintsRed } from "../dom/colour.ts";
import { isFrame } from "../dom/frames.ts";
import type { Pass } from "../dom/pass.ts";
import { closest, focusedElement } from "../dom/tree.ts";
import { buttonsIn, hasEmptyField, openDialogs, submitButtons, withoutDismissers } from "../structure/main-button.ts";
import { leadOf, legibleOf, piecesOf } from "../structure/pieces.ts";
import { refs } from "../targets/refs/ref-table.ts";

const MAX_BUTTONS = 6;
const MAX_TEXT = 500;

const summaries = (buttons: Element[], pass: Pass): ElementSummary[] =>
  buttons.slice(-MAX_BUTTONS).map((button) => ({ ...refs.summarize(button, pass), context: "" }));

export function getSubmit(pass: Pass): SubmitButtons | null {
  // The last field is then not this document's.
  if (isFrame(focusedElement())) return null;
  const found = submitButtons(readBack.lastControl(pass), pass);
  if (!found) return null;
  return { main: summaries([found.main ?? []].flat(), pass)[0], buttons: summaries(found.buttons, pass) };
}

export function getDialogs(pass: Pass): OpenDialog[] {
  return openDialogs(pass).map((dialog) => {
    const all = buttonsIn(dialog, pass);
    const pieces = legibleOf(piecesOf(dialog, pass), pass).filter(
      ({ element, kind }) => kind !== "button" && kind !== "value" && !closest(element, (outer) => all.includes(outer)),
    );
    const buttons = withoutDismissers(dialog, all, pass);
    return {
      title: maskText(leadOf(pieces)?.text ?? ""),
      text: clip(maskText(pieces.map(({ text }) => text).join(" ")), MAX_TEXT),
      buttons: summaries(buttons, pass),
      is_warning: buttons.length === 1 && buttons.every((button) => paintsRed(button, pass)),
      is_question: all.length > 1 && !hasEmptyField(dialog, pass),
    };
  });
}
