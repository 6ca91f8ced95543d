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

/** Clients cut a call off at 60 s. One that takes longer is answered before that and goes on; the same call again waits for it. */
export class LongCalls {
  readonly #maxWaitMs: number;
  /** By `session` key. */
  readonly #left = new Map<string, Call>();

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
    const left = this.#left.get(key);
    this.#left.delete(key);
    // The agent has moved on, and an action must not land behind its back.
    const dropped = left && left.signature !== signature ? left : undefined;
    dropped?.abort.abort();
    const news = dropped && `[the earlier ${dropped.name} has ended so: ${textOf(await dropped.reply).slice(0, 600)}]`;
    const abort = new AbortController();
    if (signal.aborted) abort.abort();
    const call = left && !dropped ? left : { name, signature, abort, reply: work(abort.signal) };
    signal.addEventListener("abort", () => call.abort.abort());
    let timer: NodeJS.Timeout | undefined;
    const patience = new Promise<undefined>((resolve) => {
      timer = setTimeout(resolve, this.#maxWaitMs, undefined);
    });
    const reply = (await Promise.race([call.reply, patience])) ?? this.#leave(key, call);
    clearTimeout(timer);
    return news ? { ...reply, content: [{ type: "text", text: news }, ...reply.content] } : reply;
  }

  #leave(key: string, call: Call): CallToolResult {
    if (this.#left.has(key)) {
      call.abort.abort();
      return textReply(
        "error timeout: another call of this session is still waiting, so this one was cancelled\nhint: resume that one; then look at the page before you repeat this",
        true,
      );
    }
    this.#left.set(key, call);
    const text = `not done yet: still waiting for the person or the page. Call ${call.name} again with the same arguments to keep waiting; it is not done twice. Any other call cancels it.`;
    return textReply(text, call.name !== "browser_request_help");
  }
}
