import type { ResultOf } from "#protocol/command.ts";
import type { videoStop } from "#protocol/commands/video.ts";
import { messageOf, TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import { isWebUrl } from "#protocol/url.ts";
import type { VideoState } from "../../../common/video-messages.ts";
import { base64Of } from "../../base/base64.ts";
import { stateChanged } from "../../base/state-changes.ts";
import { canSee } from "../../policy/session-limits.ts";
import type { Lease } from "../../sessions/lease.ts";
import type { Session } from "../../sessions/session.ts";
import type { Services } from "../services.ts";
import { Camera } from "./camera.ts";
import { callEncoder, closeVideo, openVideo } from "./encoder-page.ts";

const FRAME_MS = 100;
const LONGEST_REST_MS = 400;

/** How long the card for a pause shows, and the last picture. */
const STILL_MS = 1000;

/** How long the start and the end wait for a picture of the page as it is then. */
const PICTURE_MS = 3000;

const CARDS = {
  paused: "Paused while the person had the tab",
  blocked: "A site that this session may not see",
  failed: "The page could not be loaded",
  none: "No page",
};

/** The video of one session. It follows the current tab, and its clock stands still while the person has the session. */
export class VideoRecorder {
  isRunning = true;
  readonly #id: string;
  readonly #session: Session;
  readonly #services: Services;
  readonly #begun = Promise.withResolvers<void>();
  readonly #ended: Promise<void>;
  #state: VideoState = { isFull: false };
  #camera: Camera | undefined;
  #card: string | undefined;
  #timeMs = 0;
  #stopBy: number | undefined;
  #failure: unknown;
  #stopped: Promise<ResultOf<typeof videoStop>> | undefined;

  constructor(id: string, session: Session, services: Services) {
    this.#id = id;
    this.#session = session;
    this.#services = services;
    this.#ended = this.#run()
      .catch((error) => {
        this.#failure = error;
      })
      .finally(() => {
        this.isRunning = false;
        this.#closeCamera();
        this.#begun.resolve();
        stateChanged();
      });
    session.ended.addEventListener("abort", this.#discard);
  }

  get begun(): Promise<void> {
    return this.#begun.promise;
  }

  get hasFailed(): boolean {
    return this.#failure !== undefined;
  }

  /** A request that was cancelled leaves this running, and the next one gets the same video. */
  stop(): Promise<ResultOf<typeof videoStop>> {
    this.#stopped ??= this.#finish();
    return this.#stopped;
  }

  async #finish(): Promise<ResultOf<typeof videoStop>> {
    this.#session.ended.removeEventListener("abort", this.#discard);
    this.#stopBy = performance.now() + PICTURE_MS;
    await this.#ended;
    try {
      if (this.#failure) throw this.#failure;
      if (this.#isEmpty) await callEncoder(this.#id, "addCard", { text: this.#card ?? CARDS.none, atMs: 0 });
      const endMs = Math.min(this.#timeMs + STILL_MS, LIMITS.videoMs);
      const { url, durationMs, ...size } = await callEncoder(this.#id, "finish", { endMs });
      const file = await (await fetch(url)).blob();
      const facts = { ...size, duration_ms: durationMs, byte_size: file.size, truncated: this.#isAtLimit };
      return { data: await base64Of(file), format: "webm", ...facts };
    } catch (error) {
      throw new TabreinError(
        "unsupported",
        `the browser could not encode the video: ${messageOf(error)}`,
        "take it again, or take screenshots",
      );
    } finally {
      await closeVideo(this.#id);
    }
  }

  readonly #discard = (): void => void this.#ended.then(() => closeVideo(this.#id));

  async #run(): Promise<void> {
    this.#state = await openVideo(this.#id);
    this.#timeMs = this.#state.lastMs ?? 0;
    const { ended, hold } = this.#session;
    const beginBy = performance.now() + PICTURE_MS;
    let isEnding = false;
    while (!ended.aborted) {
      if (this.#isAtLimit) return hold.addNote("the video has reached its limit; `video stop` writes it up to there");
      const startedAt = performance.now();
      if (this.#stopBy !== undefined && !isEnding) this.#camera?.refresh();
      isEnding = this.#stopBy !== undefined;
      await this.#addFrame();
      const isSettled = this.#camera?.isSettled ?? true;
      if (isSettled || performance.now() > beginBy) this.#begun.resolve();
      if (isEnding && (isSettled || performance.now() > (this.#stopBy ?? 0))) return;
      // A large page takes long to look at, and has to be left time for its own work.
      const spentMs = performance.now() - startedAt;
      const restMs = Math.min(Math.max(FRAME_MS - spentMs, spentMs), LONGEST_REST_MS);
      await new Promise((resolve) => setTimeout(resolve, restMs));
      if (!this.#isPaused && !this.#isEmpty) this.#timeMs += performance.now() - startedAt;
    }
  }

  get #isEmpty(): boolean {
    return this.#state.lastMs === undefined;
  }

  get #isAtLimit(): boolean {
    return this.#state.isFull || this.#timeMs + STILL_MS >= LIMITS.videoMs;
  }

  get #isPaused(): boolean {
    const { hold, record } = this.#session;
    return hold.kind !== undefined || this.#services.consent.stop.agents.includes(record.clientName);
  }

  async #addFrame(): Promise<void> {
    const session = this.#session;
    const lease = session.leases.get(session.record.current?.tabId ?? -1);
    const card = this.#cardFor(lease);
    if (card || !lease) return this.#showCard(card ?? CARDS.none);
    if (this.#camera?.lease !== lease) this.#closeCamera();
    this.#camera ??= new Camera(lease, session, this.#services.secrets);
    const { holdBegins } = this.#camera;
    await this.#camera.shoot(async (picture) => {
      if (holdBegins.aborted) return false;
      const { isAdded, ...state } = await callEncoder(this.#id, "addPicture", { ...picture, atMs: this.#timeMs });
      this.#state = state;
      if (isAdded) this.#card = undefined;
      return isAdded;
    });
    if (holdBegins.aborted) await this.#showCard(CARDS.paused);
  }

  #cardFor(lease: Lease | undefined): string | undefined {
    if (this.#isPaused) return CARDS.paused;
    if (!lease || !isWebUrl(lease.tab.url)) return CARDS.none;
    if (!canSee(this.#session.limits, lease.tab.url)) return CARDS.blocked;
    return lease.tab.navigation.failure ? CARDS.failed : undefined;
  }

  /** The first picture of a page decides the video's size, so the video begins with that and not with a card. */
  async #showCard(card: string): Promise<void> {
    this.#closeCamera();
    if (card !== this.#card && !this.#isEmpty) {
      this.#state = await callEncoder(this.#id, "addCard", { text: card, atMs: this.#timeMs });
      if (card === CARDS.paused) this.#timeMs += STILL_MS;
    }
    this.#card = card;
  }

  #closeCamera(): void {
    this.#camera?.close();
    this.#camera = undefined;
  }
}
