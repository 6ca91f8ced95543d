import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type { Call } from "./log.ts";

function onMessage(input: Readable, listener: (message) => void): void {
  createInterface({ input }).on("line", (line) => {
    let message: unknown;
    try {
      message = JSON.parse(line);
    } catch {
      // It is for the other side to refuse a line that is not JSON.
    }
    if (message) listener(message);
  });
}

/** Reports each `tools/call` between an MCP client and its server, when it is answered or cancelled. */
export function watchMcpCalls(fromClient: Readable, fromServer: Readable, onCall: (call: Call) => void): void {
  const pending = new Map<string | number, string[]>();
  function finish(id: string | number, outcome: Pick<Call, "output" | "failed" | "images">) {
    const words = pending.get(id);
    pending.delete(id);
    if (words) onCall({ turn: randomUUID(), via: "mcp", words, ...outcome });
  }
  onMessage(fromClient, ({ id, method, params }) => {
    if (method === "tools/call") pending.set(id, [String(params?.name), JSON.stringify(params?.arguments ?? {})]);
    if (method === "notifications/cancelled") finish(params?.requestId, { output: "", failed: true });
  });
  onMessage(fromServer, ({ id, method, result, error }) => {
    // The server's own requests have ids too.
    if (method) return;
    const content: { type: string; text?: string }[] = result?.content ?? [];
    finish(id, {
      output: error?.message ?? content.flatMap(({ text }) => text ?? []).join("\n"),
      failed: Boolean(error || result?.isError),
      images: content.filter(({ type }) => type === "image").length,
    });
  });
}
