import { LIMITS } from "#protocol/limits.ts";
import { clip } from "#protocol/text.ts";
import type { Announcement } from "../../../common/page-messages.ts";
import { maskText } from "../../aria/secrets.ts";
import type { Cause } from "./causes.ts";

/** A clock, a progress figure or a text that is being written is told of once it has stood still for this long. */
const STILL_MS = 2000;

/** What changes within this time after input may be the answer to it. */
export const ANSWER_MS = 10_000;

/** What all sources of a document share. */
export interface Outlet {
  send(announcement: Announcement): void;
  /** When the page last got a press, a key or text. */
  inputAt: number;
  /** When the changes that are being read began. */
  changedAt: number;
  /** What brought them. */
  cause?: Cause;
  /** Those that hold an urgent text back. */
  waiting: Set<Source>;
}

/** Each alert counts, while only the last message of a field does. */
type Kind = "alert" | "field" | "other";

let sources = 0;

/** Something in the page that announces. It keeps a text that changes all the time from being told each time. */
export class Source {
  readonly #id = ++sources;
  readonly #outlet: Outlet;
  readonly #kind: Kind;
  #last = "";
  #lastAt = 0;
  #held: { announcement: Announcement; timer: ReturnType<typeof setTimeout> } | undefined;

  constructor(outlet: Outlet, kind: Kind) {
    this.#outlet = outlet;
    this.#kind = kind;
  }

  get hasHadInput(): boolean {
    const { inputAt } = this.#outlet;
    return inputAt > this.#lastAt && Date.now() - inputAt < ANSWER_MS;
  }

  /** For a text that was there from the start. */
  remember(text: string): void {
    this.#last = text;
    this.#lastAt = Date.now();
  }

  /** `replaces` says that the text has taken the place of the last one. */
  say(text: string, replaces: boolean, at: number = this.#outlet.changedAt): void {
    const isUpdate =
      replaces && this.#last !== "" && (shapeOf(text) === shapeOf(this.#last) || text.startsWith(this.#last));
    const isHeld = isUpdate && (this.#held !== undefined || !this.hasHadInput);
    const announcement: Announcement = {
      text: clip(maskText(text), LIMITS.announcementCharacters),
      source: this.#id,
      isUrgent: this.#kind !== "other",
      isUpdate: this.#kind === "field" || (isUpdate && this.#kind !== "alert"),
      at,
    };
    this.remember(text);
    if (!replaces || (!isUpdate && this.#kind === "alert")) this.release();
    this.#forgetHeld();
    if (!isHeld) this.#outlet.send(announcement);
    else {
      this.#held = { announcement, timer: setTimeout(() => this.release(), STILL_MS) };
      if (announcement.isUrgent) this.#outlet.waiting.add(this);
    }
  }

  /** For a notice that came with the document. */
  offer(text: string): void {
    const clipped = clip(maskText(text), LIMITS.announcementCharacters);
    this.#outlet.send({
      text: clipped,
      source: this.#id,
      isUrgent: true,
      isOfDocument: true,
      at: Date.now() - performance.now(),
    });
    this.remember(text);
  }

  /** Tells what is held back. */
  release(): void {
    if (this.#held) this.#outlet.send(this.#held.announcement);
    this.#forgetHeld();
  }

  #forgetHeld(): void {
    clearTimeout(this.#held?.timer);
    this.#held = undefined;
    this.#outlet.waiting.delete(this);
  }
}

function shapeOf(text: string): string {
  return text.replace(/\p{Nd}[\p{Nd}.,:]*/gu, "0");
}
