import { clip } from "#protocol/text.ts";
import { MASK } from "../../../common/page-api.ts";
import type { Session } from "../../sessions/session.ts";
import { storedState } from "../../sessions/stored-state.ts";
import { perSession } from "../per-session.ts";

const TEXTS_KEPT = 1000;
const KEPT_OF_TEXT = 2000;
const MAX_LENGTH = 200;

/** A shorter text is a part of too many names. */
const MIN_LENGTH = 3;

/** A name that shares this many characters in a row with a text repeats a part of it. */
const SHARED_RUN = 8;

/** Keeps the length, so that places in it are places in the text. */
const folded = (text: string): string => text.replaceAll("İ", "i").toLowerCase();

/** It outlasts the worker, which the texts do not. */
const hasTyped = storedState<true>("hasTyped");

export const typedTextsOf = perSession((session) => new TypedTexts(session));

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
    const text = folded(typed.slice(0, KEPT_OF_TEXT).replace(/\s+/g, " ").trim());
    if (!this.hasAny) hasTyped.set(this.#session, true);
    if (text.length >= MIN_LENGTH) this.#texts = [...this.#texts, text].slice(-TEXTS_KEPT);
  }

  mask(name: string): string {
    if (this.#hasForgotten) return "";
    const shown = clip(name, MAX_LENGTH);
    const lower = folded(shown);
    const [short, all] = [this.#texts.filter(({ length }) => length < SHARED_RUN), this.#texts.join("\n")];
    let [masked, typedUntil] = ["", -1];
    for (let at = 0; at < shown.length; at++) {
      const run = lower.slice(at, at + SHARED_RUN);
      const found = [
        run.length === SHARED_RUN && all.includes(run) && run,
        ...short.filter((text) => run.startsWith(text)),
      ];
      const length = Math.max(0, ...found.map((text) => (text || "").length));
      if (length > 0 && at > typedUntil) masked += MASK;
      if (length > 0) typedUntil = Math.max(typedUntil, at + length);
      if (at >= typedUntil) masked += shown[at];
    }
    return masked;
  }
}
