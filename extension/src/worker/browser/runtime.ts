import type { Protocol } from "devtools-protocol";
import { TabreinError } from "#protocol/errors.ts";
import { PAGE_GLOBAL } from "../../common/page-api.ts";
import type { Progress } from "../pipeline/progress.ts";
import type { Debuggee } from "./debuggee.ts";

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

/** CDP's Runtime domain. It slows a talkative page down and pages can detect it, so it is off until something needs it. */
export class Runtime {
  isWanted = false;
  readonly #debuggee: Debuggee;
  /** The page script's worlds. */
  #worlds: World[] = [];

  constructor(debuggee: Debuggee) {
    this.#debuggee = debuggee;
    const forget = (gone: (world: World) => boolean): void => {
      this.#worlds = this.#worlds.filter((world) => !gone(world));
    };
    debuggee.on("Runtime.executionContextCreated", ({ context }, sessionId) => {
      if (context.origin === location.origin)
        this.#worlds.push({ contextId: context.id, frameId: context.auxData?.frameId, sessionId });
    });
    debuggee.on("Runtime.executionContextDestroyed", ({ executionContextId }, sessionId) =>
      forget((world) => world.sessionId === sessionId && world.contextId === executionContextId),
    );
    debuggee.on("Runtime.executionContextsCleared", (_, sessionId) => forget((world) => world.sessionId === sessionId));
    debuggee.on("Target.detachedFromTarget", ({ sessionId }) => forget((world) => world.sessionId === sessionId));
  }

  /** Makes the browser replay the document's earlier console messages. */
  async enable(progress: Progress): Promise<void> {
    if (this.isWanted) return;
    const enableIn = (child: string | undefined, within: Progress): Promise<unknown> =>
      Promise.all([
        this.#debuggee.send("Runtime.enable", undefined, within, child),
        this.#debuggee.send("Log.enable", undefined, within, child),
      ]);
    await enableIn(undefined, progress);
    this.isWanted = true;
    await progress.briefly(500, (brief) =>
      Promise.allSettled([...this.#debuggee.children].map((child) => enableIn(child, brief))),
    );
  }

  /** The element that a page script has exposed, as the page's own scripts see it. */
  async exposedElement(nonce: string, progress: Progress): Promise<Handle> {
    await this.enable(progress);
    const expression = `globalThis.${PAGE_GLOBAL}?.exposed.get(${JSON.stringify(nonce)})`;
    const fetchFrom = async ({ contextId, sessionId }: World): Promise<Handle> => {
      const { result } = await this.#debuggee.send(
        "Runtime.evaluate",
        { expression, contextId, objectGroup: OBJECT_GROUP },
        progress,
        sessionId,
      );
      const { node } = await this.#debuggee.send(
        "DOM.describeNode",
        { objectId: result.objectId },
        progress,
        sessionId,
      );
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

  /** Hands the input that opened a file chooser to the page script of its frame. It may be in no document. */
  async handOverFileInput(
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
    await this.#debuggee.send(
      "Runtime.callFunctionOn",
      { objectId, functionDeclaration: `function () { ${PAGE_GLOBAL}.useFileInput(this) }` },
      progress,
      sessionId,
    );
    this.releaseObjects(sessionId);
  }

  releaseObjects(sessionId: string | undefined): void {
    this.#debuggee.post("Runtime.releaseObjectGroup", { objectGroup: OBJECT_GROUP }, sessionId).catch(() => {});
  }

  async #resolve(
    node: Protocol.DOM.ResolveNodeRequest,
    sessionId: string | undefined,
    progress: Progress,
  ): Promise<Handle> {
    const { object } = await this.#debuggee.send(
      "DOM.resolveNode",
      { ...node, objectGroup: OBJECT_GROUP },
      progress,
      sessionId,
    );
    return { objectId: object.objectId ?? "", sessionId };
  }
}
