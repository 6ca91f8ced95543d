import type { CallToolResult } from "@modelcontextprotocol/server";
import { textReply } from "./replies.ts";

interface Call {
  name: string;
  /** Its tool and arguments. */
  signature: string;
  abort: AbortController;
  reply: Promise<CallToolResult>;
}

const textOf = ({ content }: CallToolResult): string =>
  content.map((part) => (part.type === "text" ? part.text : "")).join("");

/**
 * MCP clients time a call out at 60 s. A call that takes longer gets a "not done yet" reply before that and keeps
 * running. Repeating the same call waits for its result.
 */
export class LongCalls {
  readonly #maxWaitMs: number;
  /** The calls that are still running after their reply, by `session` key. */
  readonly #unfinished = new Map<string, Call>();

  constructor(maxWaitMs: number) {
    this.#maxWaitMs = maxWaitMs;
  }

  async run(
    key: string,
    name: string,
    args: object,
    signal: AbortSignal,
    work: (signal: AbortSignal) => Promise<CallToolResult>,
  ): Promise<CallToolResult> {
    const signature = JSON.stringify([name, Object.entries(args).sort(([a], [b]) => a.localeCompare(b))]);
    const unfinished = this.#unfinished.get(key);
    this.#unfinished.delete(key);
    // The agent has made a different call, so the earlier action is cancelled: it must not happen later without the
    // agent knowing.
    const dropped = unfinished && unfinished.signature !== signature ? unfinished : undefined;
    dropped?.abort.abort();
    const droppedNotice =
      dropped && `[the earlier ${dropped.name} has ended so: ${textOf(await dropped.reply).slice(0, 600)}]`;
    const abort = new AbortController();
    if (signal.aborted) abort.abort();
    const call = unfinished && !dropped ? unfinished : { name, signature, abort, reply: work(abort.signal) };
    signal.addEventListener("abort", () => call.abort.abort());
    let timer: NodeJS.Timeout | undefined;
    const timeout = new Promise<undefined>((resolve) => {
      timer = setTimeout(resolve, this.#maxWaitMs, undefined);
    });
    const reply = (await Promise.race([call.reply, timeout])) ?? this.#keepRunning(key, call);
    clearTimeout(timer);
    return droppedNotice ? { ...reply, content: [{ type: "text", text: droppedNotice }, ...reply.content] } : reply;
  }

  #keepRunning(key: string, call: Call): CallToolResult {
    if (this.#unfinished.has(key)) {
      call.abort.abort();
      return textReply(
        "error timeout: another call of this session is still waiting, so this one was cancelled\nhint: resume that one; then look at the page before you repeat this",
        true,
      );
    }
    this.#unfinished.set(key, call);
    const text = `not done yet: still waiting for the person or the page. Call ${call.name} again with the same arguments to keep waiting; it is not done twice. Any other call cancels it.`;
    return textReply(text, call.name !== "browser_request_help");
  }
}
