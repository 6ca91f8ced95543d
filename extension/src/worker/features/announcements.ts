import { LIMITS } from "#protocol/limits.ts";
import type { PageValue } from "../../common/page-api.ts";
import type { Announcement } from "../../common/page-messages.ts";
import { allFrames, walkFrames } from "../actions/frame-walk.ts";
import { inBackground, type Progress } from "../base/progress.ts";
import { type Frame, RESPONSE_MS } from "../cdp/frame.ts";
import { MAIN_FRAME } from "../cdp/frames.ts";
import { canSee } from "../policy/session-limits.ts";
import { DocumentNotices } from "./document-notices.ts";
import { type LeasedTab, tabFeature } from "./tab-feature.ts";

/** Two parts of a page that say the same within this time say it once. */
const SAME_MS = 1000;

/** A reply waits this long to learn whether a frame that has announced something is shown. */
const FRAME_CHECK_MS = 500;

interface Entry extends Announcement {
  frame: Frame;
}

const isSameSource = (one: Entry, other: Entry): boolean => one.frame === other.frame && one.source === other.source;

/** Keeps what the page announces until the next reply. */
class Announcements {
  readonly #leased: LeasedTab;
  #entries: Entry[] = [];
  #last: Entry[] = [];
  #hasDropped = false;
  /** What the page showed before this was the person's. */
  #ownSince = Date.now();
  /** From frames, until it is known whether those are shown. */
  readonly #unchecked: Entry[] = [];
  #checking: Promise<void> | undefined;

  constructor(leased: LeasedTab) {
    this.#leased = leased;
    const { lease, tab } = leased;
    const notices = new DocumentNotices(leased);
    lease.onHeldChange(() => {
      this.#ownSince = Date.now();
    });
    tab.events.on("message", (message, frame) => {
      if (message.type !== "announcement" || lease.isHeld) return;
      const { text, at, isOfDocument } = message.announcement;
      if ((isOfDocument && !notices.isNews(text, frame)) || at < this.#ownSince) return;
      const entry = { ...message.announcement, frame };
      if (!this.#maySee(entry)) return;
      if (frame.id === MAIN_FRAME) this.#keep(entry);
      else {
        this.#unchecked.push(entry);
        this.#checking ??= this.#checkFrames();
      }
    });
  }

  /** Hands them to the lease, for the reply that is about to go. */
  async report(): Promise<void> {
    const { lease } = this.#leased;
    const checking = this.#checking;
    if (checking) await inBackground(FRAME_CHECK_MS, () => checking);
    if (lease.isHeld) return;
    for (const entry of this.#entries.splice(0)) if (this.#maySee(entry)) lease.report("announcements", entry.text);
    if (this.#hasDropped)
      lease.report("notes", "the page announced more than this; a snapshot has what is still shown");
    this.#hasDropped = false;
  }

  #maySee({ frame }: Entry): boolean {
    return canSee(this.#leased.session.limits, frame.site);
  }

  #keep(entry: Entry): void {
    const isRepeated = this.#last.some(
      (other) => !isSameSource(other, entry) && entry.at - other.at < SAME_MS && other.text.endsWith(`: ${entry.text}`),
    );
    this.#last = [...this.#last.slice(-LIMITS.announcements), entry];
    if (isRepeated) return;
    const outdated = entry.isUpdate ? this.#entries.findLast((other) => isSameSource(other, entry)) : undefined;
    const entries = this.#entries.filter(
      (other) => other !== outdated && other.text !== entry.text && !entry.text.endsWith(`: ${other.text}`),
    );
    if (entry.text) entries.push(entry);
    const own = entries.filter((other) => isSameSource(other, entry));
    const dropped =
      own.length > LIMITS.announcementsPerRegion
        ? own[0]
        : entries.length > LIMITS.announcements && (entries.find(({ isUrgent }) => !isUrgent) ?? entries[0]);
    this.#hasDropped ||= Boolean(dropped);
    this.#entries = entries.filter((other) => other !== dropped);
  }

  /** A frame cannot tell that its page hides it, or that it is inside a frame of a blocked site. */
  async #checkFrames(): Promise<void> {
    while (this.#unchecked.length > 0) {
      const entries = this.#unchecked.splice(0);
      const shown = await inBackground(2 * RESPONSE_MS, (progress) => this.#shownFrameIds(progress));
      for (const entry of entries) if (shown?.includes(entry.frame.id)) this.#keep(entry);
    }
    this.#checking = undefined;
  }

  async #shownFrameIds(progress: Progress): Promise<number[]> {
    const { session, lease, tab } = this.#leased;
    const ask = (frame: Frame, within: Progress): Promise<PageValue<"countMatches">> =>
      frame.callUnchecked("countMatches", { target: { css: "iframe" } }, within);
    const main = tab.frames.connectedMain;
    if (!main || !canSee(session.limits, main.site)) return [];
    const tree = await walkFrames(
      main,
      await ask(main, progress),
      { framesIn: ({ frames }) => frames.map(({ owner }) => owner), visit: ask, inParallel: true },
      { session, lease, tab, progress },
    );
    return allFrames(tree).map(({ frame }) => frame.id);
  }
}

export const announcements = tabFeature((leased) => new Announcements(leased));
