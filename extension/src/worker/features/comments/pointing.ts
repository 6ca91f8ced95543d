import { isWebUrl } from "#protocol/url.ts";
import { PAGE_GLOBAL } from "../../../common/page-api.ts";
import { type FromPointing, type PointingView, pictureKeyOf } from "../../../common/pointing.ts";
import { takeRoom } from "../../base/session-storage.ts";
import { injectPageScript, targetOf } from "../../cdp/page-script.ts";
import { originOf } from "../../policy/session-limits.ts";
import type { Questions } from "../../sessions/questions.ts";
import type { Session } from "../../sessions/session.ts";
import type { Sessions } from "../../sessions/sessions.ts";
import type { Comment, Comments } from "./comments.ts";
import { pictureOf } from "./picture.ts";
import { sourceOf } from "./source.ts";

/** A page has drawn itself without the pins by then. */
const REDRAW_MS = 80;

type Picked = Extract<FromPointing, { type: "picked" }>;

/** Lets the person point in any tab, and keeps its pins in step with the comments. They write in the popup, out of the page's reach. */
export class Pointing {
  readonly #comments: Comments;
  readonly #sessions: Sessions;
  readonly #questions: Questions;
  /** Each document that is connected, with what it was last told. */
  readonly #ports = new Map<chrome.runtime.Port, string>();
  /** The tabs that the person is picking in. `held`: the session that waits for that. */
  readonly #picking = new Map<number, { held?: Session; isHidden?: boolean }>();
  readonly #held = new WeakSet<Session>();

  constructor(comments: Comments, sessions: Sessions, questions: Questions) {
    this.#comments = comments;
    this.#sessions = sessions;
    this.#questions = questions;
    comments.events.on("change", () => this.#update());
    // An agent's input must never meet the picker.
    sessions.events.on("hold", ({ hold, leases }) => {
      if (hold.kind !== "taken" && hold.kind !== "help") for (const tabId of leases.keys()) this.stop(tabId);
    });
    sessions.events.on("lease", ({ tab }) => queueMicrotask(() => this.#holdAgent(tab.id)));
    // What was meant for an agent that the person has stopped goes to no other unless they send it again.
    sessions.events.on("ended", ({ id }, reason) =>
      comments.change(({ to }) => to === id, { to: undefined, isSent: reason !== "user_aborted" }),
    );
  }

  /** For the shortcut and the overlay's button. An agent's own keys must not do it. */
  toggle(tabId: number | undefined): void {
    if (tabId === undefined || this.#sessions.leaseOf(tabId)?.lease.tab.presses.isAnyOutstanding) return;
    if (this.#picking.has(tabId)) this.stop(tabId);
    else void this.start(tabId);
  }

  async start(tabId: number): Promise<void> {
    if (this.#picking.has(tabId)) return;
    this.#picking.set(tabId, {});
    this.#holdAgent(tabId);
    this.#update();
    const { url = "" } = await chrome.tabs.get(tabId);
    if (isWebUrl(url) && (await this.connect(tabId, "all"))) return;
    // The popup says that this page cannot take comments.
    this.stop(tabId);
    this.#openPopup(tabId);
  }

  stop(tabId: number): void {
    const { held } = this.#picking.get(tabId) ?? {};
    if (!this.#picking.delete(tabId)) return;
    if (held?.hold.kind === "taken") held.hold.end();
    if (held) this.#held.delete(held);
    this.#update();
  }

  /** Whether a session is held because the person is picking, and not by Take over. */
  holds(session: Session): boolean {
    return this.#held.has(session);
  }

  /** Puts the page script into a new document, if its tab has anything to show. Tells whether that worked. */
  async connect(tabId: number, frameId: number | "all"): Promise<boolean> {
    if (!this.#picking.has(tabId) && this.#comments.inTab(tabId).length === 0) return false;
    const target = targetOf(tabId, frameId);
    const func = (global: string): void => Reflect.get(globalThis, global)?.pointing.connect();
    return injectPageScript(target)
      .then(() => chrome.scripting.executeScript({ target, injectImmediately: true, func, args: [PAGE_GLOBAL] }))
      .then(Boolean, () => false);
  }

  accept(port: chrome.runtime.Port): void {
    const { tab, frameId = 0 } = port.sender ?? {};
    const tabId = tab?.id ?? -1;
    this.#ports.set(port, "");
    port.onDisconnect.addListener(() => {
      void chrome.runtime.lastError;
      this.#ports.delete(port);
    });
    port.onMessage.addListener((message: FromPointing) => {
      if (!this.#picking.has(tabId)) return;
      if (message.type === "picked") {
        const done = this.#onPicked(message, tabId, frameId, port.sender?.origin ?? "").catch(() => {});
        this.#comments.completed = Promise.all([this.#comments.completed, done]);
      } else if (message.type === "open") {
        this.#comments.currentId = message.id;
        this.#openPopup(tabId);
      } else this.#finish(tabId, message.type === "done");
    });
    this.#update();
  }

  /** What was sent waits for its agent, also without the tab. */
  forgetTab(tabId: number): void {
    this.stop(tabId);
    this.#comments.remove((comment) => comment.tabId === tabId && !comment.isSent);
  }

  #questionIn(tabId: number): ReturnType<Questions["helpIn"]> {
    const open = this.#questions.helpIn(tabId);
    return open?.question.kind === "help" && open.question.isPick ? open : undefined;
  }

  /** Done leads on to Send. Where an agent has asked "which one?", it is the answer. */
  #finish(tabId: number, isDone: boolean): void {
    const goesOn = isDone && this.#comments.inTab(tabId).some(({ isSent }) => !isSent);
    const question = this.#questionIn(tabId);
    question?.settle({ allow: goesOn });
    if (goesOn && !question) this.#openPopup(tabId);
    this.stop(tabId);
  }

  #holdAgent(tabId: number): void {
    const [picking, session] = [this.#picking.get(tabId), this.#sessions.leaseOf(tabId)?.session];
    if (!picking || !session || session.hold.kind === "taken" || session.hold.kind === "help") return;
    picking.held = session;
    this.#held.add(session);
    session.hold.begin("taken", tabId);
  }

  async #onPicked({ spot, placed }: Picked, tabId: number, frameId: number, origin: string): Promise<void> {
    const picking = this.#picking.get(tabId) ?? {};
    picking.isHidden = true;
    this.#update();
    let comment: Comment | undefined;
    try {
      const { url = "" } = await chrome.tabs.get(tabId);
      // A frame without an address of its own, such as about:srcdoc, belongs to the site that it runs as.
      const site = origin.startsWith("http") ? origin : originOf(url);
      comment = this.#comments.add({ ...spot, site }, tabId, url);
      await new Promise((resolve) => setTimeout(resolve, REDRAW_MS));
      const picture = comment && (await pictureOf(tabId, frameId, placed).catch(() => undefined));
      if (picture && this.#comments.all.includes(comment as Comment) && takeRoom(picture.data)) {
        await chrome.storage.session.set({ [pictureKeyOf(spot.id)]: picture.data });
        this.#comments.change((each) => each === comment, { pictured: picture.addresses });
      }
    } finally {
      picking.isHidden = false;
      this.#update();
    }
    if (!comment || !this.#questionIn(tabId)) this.#openPopup(tabId);
    const source = await sourceOf(spot.id, tabId, frameId, origin);
    this.#comments.change((each) => each === comment, { source });
  }

  #openPopup(tabId: number): void {
    chrome.tabs
      .get(tabId)
      .then(({ windowId }) => chrome.action.openPopup({ windowId }))
      .catch(() => {});
  }

  #update(): void {
    for (const [port, told] of this.#ports) {
      const { tab, origin } = port.sender ?? {};
      const picking = this.#picking.get(tab?.id ?? -1);
      const site = origin?.startsWith("http") ? origin : originOf(tab?.url ?? "");
      const view: PointingView = {
        pins: this.#comments
          .inTab(tab?.id ?? -1)
          .filter((comment) => comment.site === site)
          .map(({ id, address, target, region, number, isSent }) => ({ id, address, target, region, number, isSent })),
        isPicking: picking !== undefined,
        isHidden: picking?.isHidden === true,
      };
      const json = JSON.stringify(view);
      this.#ports.set(port, json);
      if (json !== told) postTo(port, view);
    }
  }
}

function postTo(port: chrome.runtime.Port, view: PointingView): void {
  try {
    port.postMessage(view);
  } catch {
    // Its document has just gone.
  }
}
