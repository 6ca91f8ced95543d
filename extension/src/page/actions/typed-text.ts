/** How to read back what `type` has sent key by key. */

import { squeezed } from "../../common/same-value.ts";
import { isEditingHost } from "../aria/roles.ts";
import { isTextField } from "../aria/states.ts";
import type { Pass } from "../dom/pass.ts";
import { normalizeText } from "../dom/text.ts";
import { focusedElement } from "../dom/tree.ts";
import { heldBy, isKeyCatcher, quotedValue, rejected } from "./field.ts";
import { type Reading, readBack } from "./read-back.ts";

/** Keys may be commands, go on to other fields, or be drawn elsewhere. Only a plain field that keeps the focus can refuse them. */
export function expectTyped(text: string, pass: Pass): void {
  const first = focusedElement();
  if (!first || !(isTextField(first) || isEditingHost(first)) || isKeyCatcher(first, pass)) return;
  const takesText = first.matches(
    "textarea,input:not([type=date],[type=time],[type=datetime-local],[type=month],[type=week])",
  );
  const read = (field: Element, now: Pass): Reading => {
    const held = heldBy(field, now);
    const shown = { doubt: `the field holds ${quotedValue(field, held, now)}` };
    if (normalizeText(held).includes(normalizeText(text))) return {};
    // A mask or an editor has added signs of its own, or taken some for formatting.
    if (squeezed(held).includes(squeezed(text))) return shown;
    if (field !== focusedElement() || !takesText) return { doubt: "" };
    if (held === "") return { doubt: "the field is empty, so the page has either used the text or dropped it" };
    // A field for tags or a path takes away what comes before a comma or a slash.
    const isLastPart = text.endsWith(held) && /[^\p{L}\p{N}]$/u.test(text.slice(0, -held.length));
    if (isLastPart || !/\p{L}/u.test(text)) return shown;
    return { refusal: rejected(field, "did not keep the text as it was typed", "`fill` gives it in one piece", now) };
  };
  readBack.expect(first, { kind: "other", isOwnElement: true, read });
}
