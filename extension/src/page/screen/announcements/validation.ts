/** Why a form or a field refuses what it was given. */
import { clip } from "#protocol/text.ts";
import { MASK } from "../../../common/page-api.ts";
import { nameOf } from "../../aria/name.ts";
import { isSecretField } from "../../aria/secrets.ts";
import type { Pass } from "../../dom/pass.ts";
import { normalizeText } from "../../dom/text.ts";
import { focusedElement, referencedBy } from "../../dom/tree.ts";
import { isVisibleToUser } from "../../dom/visibility.ts";
import { joinTexts, shownTexts } from "./shown-texts.ts";
import { type Outlet, Source } from "./source.ts";

export const INVALID = '[aria-invalid]:not([aria-invalid=false],[aria-invalid=""])';

const MAX_REFUSED_FIELDS = 5;
const MAX_WATCHED_FIELDS = 50;
const MAX_NAME_CHARACTERS = 60;

type Field = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

const isField = (target: unknown): target is Field =>
  target instanceof HTMLInputElement || target instanceof HTMLSelectElement || target instanceof HTMLTextAreaElement;

export class Validation {
  readonly #outlet: Outlet;
  /** The fields that the page has marked as invalid, with what was last said of each. */
  readonly #marked = new Map<Element, { source: Source; text: string }>();
  /** The fields that the browser has refused since the last look. */
  readonly #refused = new Set<Field>();
  #focusedBefore: Element | null = null;
  #submitted: HTMLFormElement | null = null;

  constructor(outlet: Outlet) {
    this.#outlet = outlet;
  }

  get hasRefusals(): boolean {
    return this.#refused.size > 0;
  }

  /** The browser checks a form in the same task as the click or the Enter that submits it. */
  onPress(event: Event): void {
    const path = event.composedPath();
    const control = path.find((target) => target instanceof HTMLButtonElement || target instanceof HTMLInputElement);
    const submits =
      event instanceof KeyboardEvent ? event.key === "Enter" : /^(?:submit|image)$/.test(control?.type ?? "");
    this.#submitted = (submits && control?.form) || null;
  }

  onInvalid({ target, isTrusted }: Event): void {
    if (!isTrusted || !isField(target)) return;
    if (this.#refused.size === 0) this.#focusedBefore = focusedElement();
    this.#refused.add(target);
  }

  /** The form has been sent after all, so it was the page that checked it. */
  onSubmit(): void {
    this.#submitted = null;
  }

  watch(field: Element): void {
    if (!this.#marked.has(field) && this.#marked.size < MAX_WATCHED_FIELDS)
      this.#marked.set(field, { source: new Source(this.#outlet, "field"), text: "" });
  }

  look(pass: Pass): void {
    this.#tellOfRefusals(pass);
    for (const [field, known] of this.#marked) {
      if (!field.isConnected || !field.matches(INVALID)) {
        if (field.isConnected && known.text) known.source.say("", true);
        this.#marked.delete(field);
        continue;
      }
      const textOf = (attribute: string): string =>
        joinTexts(
          referencedBy(field, attribute).flatMap((element) => shownTexts(element, pass)),
          pass,
        );
      const text = textOf("aria-errormessage") || textOf("aria-describedby");
      if (text && text !== known.text) known.source.say(withName(field, text, pass), true);
      known.text = text;
    }
  }

  /** A page's own `checkValidity()` fires `invalid` too, but shows nothing and moves no focus. */
  #tellOfRefusals(pass: Pass): void {
    const fields = [...this.#refused];
    this.#refused.clear();
    const focused = fields.length > 0 ? focusedElement() : null;
    const wasNotSent = fields.some(({ form }) => form !== null && form === this.#submitted);
    if (!wasNotSent && (focused === this.#focusedBefore || !fields.some((field) => field === focused))) return;
    this.#submitted = null;
    const reasons = fields.slice(0, MAX_REFUSED_FIELDS).map((field) => reasonOf(field, field === focused, pass));
    if (fields.length > reasons.length) reasons.push(`and ${fields.length - reasons.length} more invalid`);
    reasons.forEach((reason, index) => {
      new Source(this.#outlet, "alert").say(
        wasNotSent && index === 0 ? `the form was not sent: ${reason}` : reason,
        false,
      );
    });
  }
}

/** The page's own words count only for the field at which the browser shows them. */
function reasonOf(field: Field, isShown: boolean, pass: Pass): string {
  if (!isVisibleToUser(field, pass)) return "a hidden field is invalid";
  const { validationMessage, validity, title, value } = field;
  if (validity.customError && !isShown) return withName(field, "invalid", pass);
  // The browser quotes parts of the value.
  const message =
    value !== "" && validity.typeMismatch && isSecretField(field, pass) ? `${MASK} is invalid` : validationMessage;
  return withName(field, normalizeText(validity.patternMismatch && isShown ? `${message} ${title}` : message), pass);
}

function withName(field: Element, text: string, pass: Pass): string {
  const name = isVisibleToUser(field, pass) ? nameOf(field, pass).replace(/^[\s*]+|[\s*:]+$/g, "") : "";
  return name ? `${clip(name, MAX_NAME_CHARACTERS)}: ${text}` : text;
}
