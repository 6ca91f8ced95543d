import type { ClientCommand } from "#protocol/client-side.ts";
import { messageOf, TabreinError } from "#protocol/errors.ts";
import { isRecord, type Params } from "#protocol/messages.ts";
import type { Client } from "./client.ts";
import { runClientSide } from "./client-side.ts";
import { withPicturesOnDisk } from "./comments.ts";
import type { PerformOptions } from "./confine.ts";
import { writeCapture } from "./output-files.ts";

/** Runs a command with its client params: reads the files that it sends, and writes the ones that it gets. */
export async function perform(
  client: Client,
  command: ClientCommand,
  params: Params,
  options: PerformOptions = {},
): Promise<unknown> {
  const send = (wireParams: Params): Promise<unknown> => client.call(command.method, wireParams, options);
  try {
    return withPicturesOnDisk(await runClientSide(command, params, send, client, options));
  } catch (error) {
    throw withEvidenceOnDisk(error);
  }
}

function withEvidenceOnDisk(error: unknown): unknown {
  if (!(error instanceof TabreinError) || !isRecord(error.data.evidence)) return error;
  const { screenshot, collection_errors: problems = [], ...evidence } = error.data.evidence;
  if (typeof screenshot !== "string") return error;
  try {
    const path = writeCapture("failure.png", Buffer.from(screenshot, "base64"));
    return error.withData({ evidence: { ...evidence, screenshot: path, collection_errors: problems } });
  } catch (unwritten) {
    return error.withData({
      evidence: { ...evidence, collection_errors: [problems, `screenshot: ${messageOf(unwritten)}`].flat() },
    });
  }
}
