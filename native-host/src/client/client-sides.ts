import { setTimeout as sleep } from "node:timers/promises";
import type { Stopped } from "../../../extension/src/protocol/commands/session.ts";
import { messageOf, TabreinError } from "../../../extension/src/protocol/errors.ts";
import type { Params } from "../../../extension/src/protocol/frames.ts";
import { LIMITS } from "../../../extension/src/protocol/limits.ts";
import { quote } from "../../../extension/src/protocol/text.ts";
import type { Client } from "./client.ts";
import type { CallOptions } from "./connection.ts";
import { moveDownload, writeCapture, writeOutput } from "./output-files.ts";

export interface PerformOptions extends CallOptions {
  /** Checks and settles the client params of the command, and of each step of a flow, before they are acted on. */
  confine?: (method: string, params: Params) => Params;
}

export type Send = (params: Params) => Promise<Params>;

/** A command's share of the work on the agent's side. `send` makes the wire request. */
type ClientSide = (params: Params, send: Send, client: Client, options: PerformOptions) => Promise<unknown>;

/** Writes to the file that was named, or else to a new capture. */
function save(out: unknown, kind: string, extension: string, content: string | Uint8Array): string {
  return typeof out === "string" ? writeOutput(out, content) : writeCapture(kind, extension, content);
}

const fromLog: ClientSide = async ({ out, ...params }, send, _, { runId }) => {
  const result = await send({ run_id: runId, ...params });
  return typeof out === "string" ? { path: writeOutput(out, `${JSON.stringify(result, null, 2)}\n`) } : result;
};

const inNotes =
  (method: string): ClientSide =>
  async (params) =>
    (await import("../notes/commands.ts")).keepNotes(method, params);

const CLIENT_SIDES: Record<string, ClientSide> = {
  "tool.fill": async ({ value_env: variable, ...params }, send) => {
    if (typeof variable !== "string") return send(params);
    const value = process.env[variable];
    if (params.value !== undefined)
      throw new TabreinError("invalid_params", "fill got both --value and --value-env", "give one of them");
    if (value === undefined)
      throw new TabreinError(
        "invalid_params",
        `the environment variable ${quote(variable)} is not set`,
        "export it, or use --value",
      );
    return send({ ...params, value, secret: true });
  },

  "tool.upload": async ({ file, workspace = ".", ...params }, send) => {
    if (file === undefined) return send(params);
    const { readUploads } = await import("./workspace.ts");
    return send({ ...params, files: readUploads([file].flat().map(String), String(workspace)) });
  },

  "tool.download": async ({ out, ...params }, send) => {
    const result = await send(params);
    return typeof out === "string" ? { ...result, path: moveDownload(String(result.path), out) } : result;
  },

  "tool.screenshot": async ({ out, ...params }, send) => {
    const { data, ...result } = await send({ format: /\.jpe?g$/i.test(String(out)) ? "jpeg" : undefined, ...params });
    return { path: save(out, "screenshot", String(result.format), Buffer.from(String(data), "base64")), ...result };
  },

  "tool.pdf": async ({ out, ...params }, send) => {
    const { data, ...result } = await send(params);
    return { path: save(out, "page", "pdf", Buffer.from(String(data), "base64")), ...result };
  },

  "tool.trace_stop": async ({ out, ...params }, send) => {
    const { trace, ...result } = await send(params);
    return { path: keepingIt(out, "trace", "json", String(trace)), ...result };
  },

  "tool.record_stop": async ({ out, ...params }, send) => {
    const result = await send(params);
    const { flowText } = await import("../flows/flow-text.ts");
    const text = flowText(result.flow as object, result.variables as string[], out as string | undefined);
    return { path: keepingIt(out, "flow", "yaml", text), ...result };
  },

  "tool.network": async ({ har: out, ...params }, send) => {
    if (typeof out !== "string") return send(params);
    const { har, ...result } = await send({ limit: LIMITS.bufferedEntries, ...params, as_har: true });
    return { path: writeOutput(out, `${JSON.stringify(har, null, 2)}\n`), ...result };
  },

  "tool.get_html": async ({ out, ...params }, send) => {
    if (typeof out !== "string") return send(params);
    // The default cap spares an agent's context. A file has room.
    const { html, ...result } = await send({ max_bytes: LIMITS.htmlBytes, ...params });
    return { path: writeOutput(out, String(html)), ...result };
  },

  "tool.log": fromLog,
  "tool.metrics_summary": fromLog,
  "tool.metrics_export": fromLog,
  "tool.note": inNotes("tool.note"),
  "tool.append": inNotes("tool.append"),
  "tool.sources": inNotes("tool.sources"),

  "flow.run": async (params, send, client, options) =>
    (await import("../flows/send-flow.ts")).sendFlow(params, send, (method, own, sendStep) =>
      asClient(method, own, sendStep, client, options),
    ),

  "tool.tab_list": async (params, send, client, options) => {
    const each = params.session_id === undefined ? await client.callEach("tool.tab_list", params, options) : [];
    return each.length > 0 ? { tabs: each.flatMap((result) => (result as Params).tabs) } : send(params);
  },

  "session.list": async (params, send, client, options) => {
    const each = await client.callEach("session.list", params, options);
    return each.length > 0 ? each.flat() : send(params);
  },

  "tool.wait_ms": async (params, send, _, { signal }) => {
    const { duration_ms: duration, session_id: session } = params;
    if (session !== undefined || typeof duration !== "number" || duration > LIMITS.timeoutMs) return send(params);
    await sleep(duration, undefined, { signal }).catch(() => {
      throw new TabreinError("cancelled", "the wait was cancelled", "nothing else was done");
    });
    return { waited_ms: duration };
  },

  "session.stop": async ({ all, ...params }, send, client, options) => {
    if (all && params.session_id !== undefined)
      throw new TabreinError("invalid_params", "session stop got both an id and --all", "give one of them");
    if (!all) return send(params);
    const each = (await client.callEach("session.stop_all", params, options)) as Stopped[];
    return {
      stopped: each.flatMap(({ stopped }) => stopped),
      failed: each.flatMap(({ failed }) => failed),
      returned_tab_ids: each.flatMap(({ returned_tab_ids: ids }) => ids),
    };
  },

  "browser.list": async (params, _, client, options) => (await client.callEach("browser.list", params, options)).flat(),
};

/** A trace or a recording cannot be asked for again, so a file that cannot be written must not lose it. */
function keepingIt(out: unknown, kind: string, extension: string, content: string): string {
  try {
    return save(out, kind, extension, content);
  } catch (error) {
    const path = writeCapture(kind, extension, content);
    throw new TabreinError("invalid_params", messageOf(error), `it was written to ${quote(path)} instead`, { path });
  }
}

/** Does a command's share of the work on the agent's side, if it has one, around `send`. */
export async function asClient(
  method: string,
  given: Params,
  send: Send,
  client: Client,
  options: PerformOptions,
): Promise<unknown> {
  const params = options.confine?.(method, given) ?? given;
  return CLIENT_SIDES[method]?.(params, send, client, options) ?? send(params);
}
