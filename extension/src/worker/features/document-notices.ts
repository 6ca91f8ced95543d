import type { Frame } from "../cdp/frame.ts";
import { MAIN_FRAME } from "../cdp/frames.ts";
import type { LeasedTab } from "./tab-feature.ts";

const MAX_STANDING = 100;

/**
 * Which of the notices that come with a document are news. A form's errors look like a manual's tip or a site's banner, so
 * only those count that answer a POST, and that no page has shown without one.
 */
export class DocumentNotices {
  readonly #standing = new Set<string>();
  /** The last request for a document that began as a POST. It keeps its id through redirects. */
  #postId: string | undefined;
  #answersPost = false;

  constructor({ tab }: LeasedTab) {
    // This comes well before the document, whose script may speak before CDP has told of its arrival.
    tab.cdp.on("Network.requestWillBeSent", ({ type, frameId, requestId, request }) => {
      if (type !== "Document" || frameId !== tab.state.targetId) return;
      if (request.method === "POST") this.#postId = requestId;
      this.#answersPost = requestId === this.#postId;
    });
  }

  isNews(text: string, frame: Frame): boolean {
    if (frame.id !== MAIN_FRAME) return false;
    if (this.#answersPost) return !this.#standing.has(text);
    if (this.#standing.size >= MAX_STANDING) this.#standing.clear();
    this.#standing.add(text);
    return false;
  }
}
