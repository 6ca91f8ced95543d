import { clip, escapeRegExp } from "#protocol/text.ts";
import { MASK } from "../../../common/page-api.ts";
import type { Session } from "../../sessions/session.ts";
import { storedState } from "../../sessions/stored-state.ts";

const TEXTS_KEPT = 1000;
const MAX_LENGTH = 200;

/** A shorter text is a part of too many names. */
const MIN_LENGTH = 3;

/** It outlasts the worker, which the texts do not. */
const hasTyped = storedState<true>("hasTyped");

const bySession = new WeakMap<Session, TypedTexts>();

export function typedTextsOf(session: Session): TypedTexts {
  const texts = bySession.get(session) ?? new TypedTexts(session);
  bySession.set(session, texts);
  return texts;
}

/** What a session has lately typed, in memory only. A page may repeat it in a control's name, as a suggestion does. */
export class TypedTexts {
  readonly #session: Session;
  /** It has typed under an earlier worker, so any name might be such a text. */
  readonly #hasForgotten: boolean;
  #texts: string[] = [];

  constructor(session: Session) {
    this.#session = session;
    this.#hasForgotten = this.hasAny;
  }

  get hasAny(): boolean {
    return hasTyped.get(this.#session) === true;
  }

  add(typed: string): void {
    const text = typed.slice(0, MAX_LENGTH).replace(/\s+/g, " ").trim().toLowerCase();
    if (!this.hasAny) hasTyped.set(this.#session, true);
    if (text.length >= MIN_LENGTH) this.#texts = [...this.#texts, text].slice(-TEXTS_KEPT);
  }

  mask(name: string): string {
    if (this.#hasForgotten) return "";
    const lower = name.toLowerCase();
    // The page script has cut a long name short.
    if (name.endsWith("…") && this.#texts.some((text) => text.startsWith(lower.slice(0, -1)))) return MASK;
    const inName = this.#texts.filter((text) => lower.includes(text));
    return clip(
      inName.reduce((masked, text) => masked.replace(new RegExp(escapeRegExp(text), "gi"), MASK), name),
      MAX_LENGTH,
    );
  }
}
