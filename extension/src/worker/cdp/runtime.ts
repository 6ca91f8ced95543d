import type { Protocol } from "devtools-protocol";
import { TabreinError } from "#protocol/errors.ts";
import { PAGE_GLOBAL } from "../../common/page-api.ts";
import { randomHex } from "../base/ids.ts";
import type { Progress } from "../base/progress.ts";
import type { TabDebugger } from "./debugger.ts";

/** An object in a page, with the CDP session that knows it. */
export interface Handle {
  objectId: string;
  sessionId: string | undefined;
}

interface World {
  contextId: number;
  frameId: string;
  sessionId: string | undefined;
}

export const OBJECT_GROUP = "tabrein";

/** CDP's Runtime domain. It slows down a page that logs much, and pages can detect it, so it is off until something needs it. */
export class Runtime {
  isWanted = false;
  readonly #cdp: TabDebugger;
  /** The page script's worlds. */
  #worlds: World[] = [];

  constructor(cdp: TabDebugger) {
    this.#cdp = cdp;
    const forget = (gone: (world: World) => boolean): void => {
      this.#worlds = this.#worlds.filter((world) => !gone(world));
    };
    cdp.on("Runtime.executionContextCreated", ({ context }, sessionId) => {
      if (context.origin === location.origin)
        this.#worlds.push({ contextId: context.id, frameId: context.auxData?.frameId, sessionId });
    });
    cdp.on("Runtime.executionContextDestroyed", ({ executionContextId }, sessionId) =>
      forget((world) => world.sessionId === sessionId && world.contextId === executionContextId),
    );
    cdp.on("Runtime.executionContextsCleared", (_, sessionId) => forget((world) => world.sessionId === sessionId));
    cdp.on("Target.detachedFromTarget", ({ sessionId }) => forget((world) => world.sessionId === sessionId));
  }

  /** The calls that a new attachment needs. */
  setUp(sessionId: string | undefined): Promise<unknown>[] {
    if (!this.isWanted) return [];
    return [this.#cdp.post("Runtime.enable", undefined, sessionId), this.#cdp.post("Log.enable", undefined, sessionId)];
  }

  /**
   * Runs a script in the main frame, but only if its document has this origin. Otherwise it gives the origin that the
   * document has. The page itself has to compare them: the browser holds a call back during a navigation, and then
   * delivers it to the next document.
   */
  async evaluateOn(
    origin: string,
    script: string,
    progress: Progress,
  ): Promise<Protocol.Runtime.EvaluateResponse | { otherOrigin: string }> {
    const nonce = randomHex(8);
    const directive = /^\s*["']use strict["']/.test(script) ? '"use strict";' : "";
    // Neither a page nor the script can replace `window.location` or its `origin`.
    const check = `if (window.location.origin !== ${JSON.stringify(origin)}) throw "${nonce}" + window.location.origin;`;
    const response = await this.#cdp.send(
      "Runtime.evaluate",
      {
        expression: directive + check + script,
        objectGroup: OBJECT_GROUP,
        // A script in an endless loop would keep the page from ever answering again.
        timeout: progress.remainingMs + 20,
        replMode: true,
        awaitPromise: true,
        allowUnsafeEvalBlockedByCSP: true,
      },
      progress,
    );
    const thrown: unknown = response.exceptionDetails?.exception?.value;
    return typeof thrown === "string" && thrown.startsWith(nonce)
      ? { otherOrigin: thrown.slice(nonce.length) }
      : response;
  }

  /** Makes the browser replay the document's earlier console messages. */
  async enable(progress: Progress): Promise<void> {
    if (this.isWanted) return;
    const enableIn = (child: string | undefined, within: Progress): Promise<unknown> =>
      Promise.all([
        this.#cdp.send("Runtime.enable", undefined, within, child),
        this.#cdp.send("Log.enable", undefined, within, child),
      ]);
    await enableIn(undefined, progress);
    this.isWanted = true;
    await progress.withTimeout(500, (limited) =>
      Promise.allSettled([...this.#cdp.children].map((child) => enableIn(child, limited))),
    );
  }

  /** The element that a page script has exposed, as the page's own scripts see it. */
  async exposedElement(nonce: string, progress: Progress): Promise<Handle> {
    await this.enable(progress);
    const expression = `globalThis.${PAGE_GLOBAL}?.exposed.get(${JSON.stringify(nonce)})`;
    const fetchFrom = async ({ contextId, sessionId }: World): Promise<Handle> => {
      const { result } = await this.#cdp.send(
        "Runtime.evaluate",
        { expression, contextId, objectGroup: OBJECT_GROUP },
        progress,
        sessionId,
      );
      const { node } = await this.#cdp.send("DOM.describeNode", { objectId: result.objectId }, progress, sessionId);
      return this.#resolve({ backendNodeId: node.backendNodeId }, sessionId, progress);
    };
    return Promise.any(this.#worlds.map(fetchFrom)).catch(() => {
      progress.signal.throwIfAborted();
      throw new TabreinError(
        "not_found",
        "the element left the page before the script could get it",
        "take a snapshot",
      );
    });
  }

  /** The custom elements that a page script has asked about. */
  async askedElements(nonce: string, progress: Progress): Promise<Handle[]> {
    await this.enable(progress);
    const expression = `(({ nonce, asked }) => nonce === ${JSON.stringify(nonce)} && asked)(${PAGE_GLOBAL}.internals)`;
    const objectGroup = `${OBJECT_GROUP} internals`;
    return Promise.any(
      this.#worlds.map(async ({ contextId, sessionId }) => {
        this.#cdp.post("Runtime.releaseObjectGroup", { objectGroup }, sessionId).catch(() => {});
        const list = await this.#cdp.send(
          "Runtime.evaluate",
          { expression, contextId, objectGroup },
          progress,
          sessionId,
        );
        if (list.result.subtype !== "array") throw new Error("another document has asked");
        const own = { objectId: list.result.objectId ?? "", ownProperties: true };
        const { result } = await this.#cdp.send("Runtime.getProperties", own, progress, sessionId);
        return result.flatMap(({ value }) =>
          value?.subtype === "node" ? { objectId: value.objectId ?? "", sessionId } : [],
        );
      }),
    );
  }

  /** Hands the input that opened a file chooser to the page script of its frame. It may be in no document. */
  async passFileInputToPage(
    { frameId, backendNodeId }: Protocol.Page.FileChooserOpenedEvent,
    sessionId: string | undefined,
    progress: Progress,
  ): Promise<void> {
    await this.enable(progress);
    const world = this.#worlds.findLast(
      (candidate) => candidate.frameId === frameId && candidate.sessionId === sessionId,
    );
    if (!world || backendNodeId === undefined)
      throw new TabreinError(
        "unsupported",
        "the page asks for files without a file input",
        "ask the person to choose them",
      );
    const { objectId } = await this.#resolve(
      { backendNodeId, executionContextId: world.contextId },
      sessionId,
      progress,
    );
    await this.#cdp.send(
      "Runtime.callFunctionOn",
      { objectId, functionDeclaration: `function () { ${PAGE_GLOBAL}.useFileInput(this) }` },
      progress,
      sessionId,
    );
    this.releaseObjects(sessionId);
  }

  releaseObjects(sessionId: string | undefined): void {
    this.#cdp.post("Runtime.releaseObjectGroup", { objectGroup: OBJECT_GROUP }, sessionId).catch(() => {});
  }

  async #resolve(
    node: Protocol.DOM.ResolveNodeRequest,
    sessionId: string | undefined,
    progress: Progress,
  ): Promise<Handle> {
    const { object } = await this.#cdp.send(
      "DOM.resolveNode",
      { ...node, objectGroup: OBJECT_GROUP },
      progress,
      sessionId,
    );
    return { objectId: object.objectId ?? "", sessionId };
  }
}

export function describeException({ exception, text }: Protocol.Runtime.ExceptionDetails): string {
  return exception?.description ?? (exception && "value" in exception ? String(exception.value) : text);
}
