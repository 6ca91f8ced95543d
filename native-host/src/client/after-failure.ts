import type { Snapshot } from "#protocol/commands/seeing.ts";
import { endsAllSteps, TabreinError } from "#protocol/errors.ts";
import type { Params } from "#protocol/messages.ts";
import type { Client } from "./client.ts";
import { withPicturesOnDisk } from "./comments.ts";
import type { CallOptions } from "./connection.ts";

const LOOK_TIMEOUT_MS = 3000;

/** The agent looks for a control, so the end of a long list is left out sooner. */
const LOOK_TOKENS_AFTER_FAILURE = 1000;

/**
 * An action whose target is missing or ambiguous, or whose value is refused, has met a page that the agent did not
 * expect. This adds to its error what the agent has not seen of the screen, which it would have to ask for next.
 */
export async function withNews(
  thrown: unknown,
  { session_id, tab_id }: Params,
  client: Client,
  options: CallOptions,
): Promise<never> {
  if (
    !(thrown instanceof TabreinError) ||
    (thrown.data.evidence ?? thrown.data.done) === undefined ||
    endsAllSteps(thrown)
  )
    throw thrown;
  const params = {
    session_id,
    tab_id,
    screen: true,
    incremental: true,
    max_tokens: LOOK_TOKENS_AFTER_FAILURE,
    timeout_ms: LOOK_TIMEOUT_MS,
  };
  const look = (await client
    .call("tool.snapshot", params, { signal: options.signal, runId: options.runId })
    .catch(() => undefined)) as Snapshot | undefined;
  const announcements = [
    ...((thrown.data.announcements as string[] | undefined) ?? []),
    ...(look?.announcements ?? []),
  ];
  const { comments } = withPicturesOnDisk(look) ?? {};
  throw thrown.withData({ ...(look?.text && { news: look.text, announcements }), ...(comments && { comments }) });
}
