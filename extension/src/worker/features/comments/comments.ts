import { createNanoEvents } from "nanoevents";
import { LIMITS } from "#protocol/limits.ts";
import { pictureKeyOf, type Spot } from "../../../common/pointing.ts";
import { storeUntilBrowserQuits } from "../../base/session-storage.ts";
import { stateChanged } from "../../base/state-changes.ts";

export interface Comment extends Spot {
  /** The origin of its document. */
  site: string;
  tabId: number;
  /** Of the tab, when the person pointed. */
  url: string;
  number: number;
  at: number;
  text: string;
  source?: string;
  /** The addresses of all that its picture may show. Without them, it has none. */
  pictured?: string[];
  isSent: boolean;
  /** The session that it is for. Without one, it is for the next agent that asks. */
  to?: string;
}

/** What the person has pointed at and written, until an agent takes it or the browser closes. Only they add to it. */
export class Comments {
  readonly events = createNanoEvents<{ change(): void }>();
  /** The one that the person has just pointed at. */
  currentId: string | undefined;
  /** Resolves when every comment has its picture and its source. */
  completed: Promise<unknown> = Promise.resolve();
  #all: Comment[];

  private constructor(all: Comment[]) {
    this.#all = all;
  }

  static async load(): Promise<Comments> {
    const { comments = [] } = await chrome.storage.session.get<{ comments?: Comment[] }>("comments");
    return new Comments(comments);
  }

  get all(): readonly Comment[] {
    return this.#all;
  }

  inTab(tabId: number): Comment[] {
    return this.#all.filter((comment) => comment.tabId === tabId);
  }

  /** Undefined at the limit, which the popup tells of. */
  add(spot: Spot & Pick<Comment, "site">, tabId: number, url: string): Comment | undefined {
    if (this.#all.length >= LIMITS.comments) return undefined;
    const number = Math.max(0, ...this.inTab(tabId).map((other) => other.number)) + 1;
    const comment = { ...spot, tabId, url, number, at: Date.now(), text: "", isSent: false };
    this.#all = [...this.#all, comment];
    this.currentId = comment.id;
    this.#save();
    return comment;
  }

  /** What has been sent and is then changed has to be sent again. */
  write(id: string, text: string): void {
    const changes = { text: text.slice(0, LIMITS.commentCharacters), isSent: false, to: undefined };
    this.change((comment) => comment.id === id, changes);
  }

  change(isMeant: (comment: Comment) => boolean, changes: Partial<Comment>): void {
    const meant = this.#all.filter(isMeant);
    for (const comment of meant) Object.assign(comment, changes);
    if (meant.length > 0) this.#save();
  }

  remove(isMeant: (comment: Comment) => boolean): void {
    const meant = this.#all.filter(isMeant);
    if (meant.length === 0) return;
    this.#all = this.#all.filter((comment) => !meant.includes(comment));
    void chrome.storage.session.remove(meant.map(({ id }) => pictureKeyOf(id)));
    this.#save();
  }

  #save(): void {
    void storeUntilBrowserQuits({ comments: this.#all });
    this.events.emit("change");
    stateChanged();
  }
}
