import { readFileSync } from "node:fs";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { TabreinError } from "../../../extension/src/protocol/errors.ts";
import { isRecord, type Params } from "../../../extension/src/protocol/frames.ts";
import { PROFILES, type Profile } from "../../../extension/src/protocol/profiles.ts";
import type { PerformOptions } from "../client/client-sides.ts";
import { perform } from "../client/perform.ts";
import type { Desk, Desks } from "./desks.ts";
import { errorReply, MAX_RESULT_TOKENS, resultReply } from "./replies.ts";
import type { ToolSpec } from "./tools.ts";

/** What the person has configured for the server's sessions. */
export interface Terms {
  profile: Profile;
  mode?: string;
  allow_private?: boolean;
}

export interface CallContext {
  desks: Desks;
  key: string;
  terms: Terms;
  options: PerformOptions;
  /** Is told the session that the call runs in. */
  onSession: (id: string) => void;
}

/** Runs a tool in its key's session. Never rejects. */
export async function callTool(tool: ToolSpec, args: Params, context: CallContext): Promise<CallToolResult> {
  const { scope, method } = tool.command;
  let desk: Desk | undefined;
  try {
    if (scope === "client")
      return resultReply(method, await perform(context.desks.client, method, args, context.options), false);
    desk = await context.desks.desk(context.key);
    return await atDesk(tool, withParsedTargets(args), desk, context);
  } catch (error) {
    desk?.noteFailure(error);
    return errorReply(TabreinError.from(error, "protocol_error"), desk !== undefined);
  }
}

async function atDesk(
  { name, command }: ToolSpec,
  args: Params,
  desk: Desk,
  { terms, options, onSession }: CallContext,
): Promise<CallToolResult> {
  const { method, scope, schema } = command;
  const { client } = desk;
  if (method === "session.stop") return resultReply(method, { stopped: await desk.end(), failed: [] }, false);
  if (method === "session.start") {
    const tab = name === "browser_attach" && { snapshot: true, ...(args.tab_id === undefined && { tab: "active" }) };
    return resultReply(method, await desk.replace(within(terms, { ...tab, ...args }), options), true);
  }
  const needsNone =
    scope === "browser"
      ? method !== "tool.open"
      : method === "tool.tab_list" && desk.isUnused && terms.profile === "full";
  if (needsNone) return resultReply(method, await perform(client, method, args, options), true);

  const { mode, profile, tab, allow_private: allowPrivate } = args;
  const start = within(
    terms,
    method === "tool.open" ? { mode, profile, tab, tab_id: args.tab_id, allow_private: allowPrivate } : {},
  );
  const { session_id: id, profile: inForce } = await desk.session(start, method === "tool.open", options);
  onSession(id);
  const params: Params = { ...("page_update" in schema.shape && { page_update: "delta" }), ...args, session_id: id };
  // Past the cap of a reply, a snapshot would lose its cursor.
  if (params.max_tokens === 0 || Number(params.max_tokens) > MAX_RESULT_TOKENS)
    params.max_tokens = MAX_RESULT_TOKENS * 0.7;
  // A browser that was restarted does not know the session, and `open` then starts one.
  if (method === "tool.open")
    Object.assign(params, { profile: profile ?? inForce, allow_private: start.allow_private });
  if (method === "tool.screenshot") return screenshot(params, desk, options);
  return resultReply(
    method,
    await perform(client, method, method === "flow.run" ? flowParams(params) : params, options),
    true,
  );
}

/** A call may ask for less than the server's profile, and never for more. */
function within({ profile, mode, allow_private: allowPrivate }: Terms, start: Params): Params {
  const wanted = (start.profile ?? profile) as Profile;
  const isWider =
    Object.hasOwn(PROFILES, wanted) && PROFILES[wanted].some((effect) => !PROFILES[profile].includes(effect));
  if (isWider || (start.allow_private && profile === "research" && !allowPrivate))
    throw new TabreinError(
      "permission_denied",
      `this server's profile is ${profile}, and a call cannot raise it`,
      "tell the person what you would need",
    );
  const attaches = start.tab !== undefined || start.tab_id !== undefined;
  return {
    ...start,
    profile: wanted,
    mode: start.mode ?? (attaches ? undefined : mode),
    allow_private: start.allow_private ?? allowPrivate,
  };
}

/** Some clients send an object as its JSON where a string is allowed too. No selector starts with a brace. */
function withParsedTargets(args: Params): Params {
  const parsed = (value: unknown): unknown => {
    try {
      return typeof value === "string" && value.startsWith("{") ? JSON.parse(value) : value;
    } catch {
      return value;
    }
  };
  return Object.fromEntries(
    Object.entries(args).map(([name, value]) => [name, /^(?:target|to|within)$/.test(name) ? parsed(value) : value]),
  );
}

/** Takes the wire's `flow`, or its fields at the top. */
function flowParams({ session_id, flow, variables, timeout_ms, ...fields }: Params): Params {
  return {
    session_id,
    flow: isRecord(flow) ? flow : fields,
    variables,
    timeout_ms,
    literal: variables === undefined && !isRecord(flow),
    progress: true,
  };
}

async function screenshot(params: Params, { client }: Desk, options: PerformOptions): Promise<CallToolResult> {
  const taken =
    params.out === undefined
      ? client.call("tool.screenshot", params, options)
      : perform(client, "tool.screenshot", params, options);
  const { data, byte_size: _, format, ...result } = (await taken) as Params;
  const picture = typeof data === "string" ? data : readFileSync(String(result.path), "base64");
  const { content } = resultReply("tool.screenshot", result, true);
  return { content: [...content, { type: "image", data: picture, mimeType: `image/${format}` }] };
}
