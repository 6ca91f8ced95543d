import { setTimeout as sleep } from "node:timers/promises";
import type { Stopped } from "../../../extension/src/protocol/commands/session.ts";
import { TabreinError } from "../../../extension/src/protocol/errors.ts";
import { isRecord, type Params } from "../../../extension/src/protocol/frames.ts";
import { LIMITS } from "../../../extension/src/protocol/limits.ts";
import { quote } from "../../../extension/src/protocol/text.ts";
import type { Client } from "./client.ts";
import type { CallOptions } from "./connection.ts";
import { moveDownload, writeCapture, writeOutput } from "./output-files.ts";

/** A command's share of the work on the agent's side. `send` makes the wire request. */
type ClientSide = (
  params: Params,
  send: (params: Params) => Promise<Params>,
  client: Client,
  options: CallOptions,
) => Promise<unknown>;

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
    const picture = Buffer.from(String(data), "base64");
    const path =
      typeof out === "string" ? writeOutput(out, picture) : writeCapture("screenshot", String(result.format), picture);
    return { path, ...result };
  },

  "tool.get_html": async ({ out, ...params }, send) => {
    if (typeof out !== "string") return send(params);
    // The default cap spares an agent's context. A file has room.
    const { html, ...result } = await send({ max_bytes: LIMITS.htmlBytes, ...params });
    return { path: writeOutput(out, String(html)), ...result };
  },

  "tool.log": async ({ out, ...params }, send, _, { runId }) => {
    const result = await send({ run_id: runId, ...params });
    return typeof out === "string" ? { path: writeOutput(out, `${JSON.stringify(result, null, 2)}\n`) } : result;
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

/** Runs a command with its client params: reads the files that it sends, and writes the ones that it gets. */
export async function perform(
  client: Client,
  method: string,
  params: Params,
  options: CallOptions = {},
): Promise<unknown> {
  const send = async (wireParams: Params): Promise<Params> =>
    (await client.call(method, wireParams, options)) as Params;
  try {
    return await (CLIENT_SIDES[method]?.(params, send, client, options) ?? send(params));
  } catch (error) {
    throw withEvidenceOnDisk(error);
  }
}

function withEvidenceOnDisk(error: unknown): unknown {
  if (!(error instanceof TabreinError) || !isRecord(error.data.evidence)) return error;
  const { screenshot, collection_errors: problems = [], ...evidence } = error.data.evidence;
  if (typeof screenshot !== "string") return error;
  try {
    const path = writeCapture("failure", "png", Buffer.from(screenshot, "base64"));
    return error.withData({ evidence: { ...evidence, screenshot: path, collection_errors: problems } });
  } catch {
    return error.withData({
      evidence: { ...evidence, collection_errors: [problems, "screenshot: it could not be written"].flat() },
    });
  }
}
