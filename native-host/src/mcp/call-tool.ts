import { readFileSync } from "node:fs";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import type { Params } from "#protocol/messages.ts";
import { PROFILES, type Profile } from "#protocol/profiles.ts";
import { withNews } from "../client/after-failure.ts";
import { asMeant } from "../client/as-meant.ts";
import type { Client } from "../client/client.ts";
import { withPicturesOnDisk } from "../client/comments.ts";
import type { PerformOptions } from "../client/confine.ts";
import { perform } from "../client/perform.ts";
import { renderTabEvents } from "../client/tab-events.ts";
import { DEFAULT_RESULT_TOKENS, errorReply, MAX_RESULT_TOKENS, resultReply } from "./replies.ts";
import type { SessionSlot, SessionSlots } from "./session-slots.ts";
import type { ToolSpec } from "./tools.ts";

/** What the person has configured for the server's sessions. */
export interface ServerConfig {
  profile: Profile;
  mode?: string;
  allow_private?: boolean;
  sites?: string[];
  task?: string;
  ask_sites?: string[];
}

export interface CallContext {
  slots: SessionSlots;
  key: string;
  config: ServerConfig;
  options: PerformOptions;
  /** Called with the id of the session that the call runs in. */
  onSession: (id: string) => void;
}

/** Runs a tool in its key's session. Never rejects. */
export async function callTool(tool: ToolSpec, given: Params, context: CallContext): Promise<CallToolResult> {
  const { command } = tool;
  let slot: SessionSlot | undefined;
  try {
    const args = asMeant(command, given);
    if (command.scope === "client")
      return resultReply(tool, await perform(context.slots.client, command, args, context.options), false);
    slot = await context.slots.slot(context.key);
    return await callInSlot(tool, tool.toParams?.(args) ?? args, slot, context);
  } catch (error) {
    slot?.noteFailure(error);
    return errorReply(TabreinError.from(error, "protocol_error"), slot !== undefined);
  }
}

async function callInSlot(
  tool: ToolSpec,
  args: Params,
  slot: SessionSlot,
  { config, options, onSession }: CallContext,
): Promise<CallToolResult> {
  const { command, session: use } = tool;
  const { client } = slot;
  if (use === "ends") return resultReply(tool, await slot.end(), false);
  const asks = { task: args.task ?? config.task, ask_sites: args.ask_sites ?? config.ask_sites };
  if (use === "replaces")
    return resultReply(tool, await slot.replace({ ...startParams(config, args), ...asks }, options), true);
  const opens = use === "opens";
  const needsNoSession =
    use === "optional"
      ? slot.isUnused && config.profile === "full" && !config.sites
      : command.scope === "browser" && !opens;
  if (needsNoSession) return resultReply(tool, await perform(client, command, args, options), true);

  const { mode, profile, tab, tab_id, allow_private, sites } = args;
  const start = startParams(config, opens ? { mode, profile, tab, tab_id, allow_private, sites } : {});
  const { session_id: id, profile: inForce } = await slot.session(start, opens, options);
  onSession(id);
  const defaults = agentDefaults(command);
  const isLook = (args.view ?? defaults.view) === "screen" || args.screen === true;
  const params: Params = {
    ...defaults,
    ...("max_tokens" in command.params && !isLook && { max_tokens: DEFAULT_RESULT_TOKENS }),
    ...args,
    session_id: id,
    // A browser that was restarted does not know the session, and starts one with these.
    ...(opens && { ...asks, profile: profile ?? inForce, allow_private: start.allow_private, sites: start.sites }),
  };
  // A snapshot that is longer than the limit of a reply would be truncated and lose its cursor.
  if (params.max_tokens === 0 || Number(params.max_tokens) > MAX_RESULT_TOKENS)
    params.max_tokens = MAX_RESULT_TOKENS * 0.7;
  if (tool.image) return imageReply(tool, params, client, options);
  const result = await perform(client, command, params, options).catch((error) =>
    params.page_update === "delta" ? withNews(error, params, client, options) : Promise.reject(error),
  );
  return resultReply(tool, result, true);
}

/** A tool's reply has what is new on the page, which the wire gives only when asked. */
function agentDefaults({ schema }: ToolSpec["command"]): Params {
  const all = Object.entries(schema.shape).map(([param, type]) => [param, type.meta()?.agentDefault]);
  return Object.fromEntries(all.filter(([, value]) => value !== undefined));
}

/** A call may ask for less than the server's profile, and never for more. */
function startParams({ profile, mode, allow_private: allowPrivate, sites }: ServerConfig, start: Params): Params {
  const wanted = (start.profile ?? profile) as Profile;
  const isWider =
    Object.hasOwn(PROFILES, wanted) && PROFILES[wanted].some((effect) => !PROFILES[profile].includes(effect));
  if (isWider || (start.allow_private && profile === "research" && !allowPrivate))
    throw new TabreinError(
      "permission_denied",
      `this server's profile is ${profile}, and a call cannot raise it`,
      "tell the person what you would need",
    );
  if (sites && start.sites !== undefined)
    throw new TabreinError(
      "permission_denied",
      `this server keeps to ${sites.join(",")}, and a call cannot change that`,
      "leave sites out, or tell the person what you would need",
    );
  const attaches = start.tab !== undefined || start.tab_id !== undefined;
  return {
    ...start,
    profile: wanted,
    mode: start.mode ?? (attaches ? undefined : mode),
    allow_private: start.allow_private ?? allowPrivate,
    sites: sites ?? start.sites,
  };
}

async function imageReply(
  tool: ToolSpec,
  params: Params,
  client: Client,
  options: PerformOptions,
): Promise<CallToolResult> {
  const { method, bytes = "", files } = tool.command;
  const isSaved = params[files?.writes?.param ?? ""] !== undefined;
  const taken = isSaved
    ? perform(client, tool.command, params, options)
    : client.call(method, params, options).then(withPicturesOnDisk);
  const { [bytes]: data, byte_size: size, format, ...result } = (await taken) as Params;
  const { content } = resultReply(tool, result, true);
  if (Number(size) <= LIMITS.mcpPictureBytes) {
    const picture = typeof data === "string" ? data : readFileSync(String(result.path), "base64");
    return { content: [...content, { type: "image", data: picture, mimeType: `image/${format}` }] };
  }
  if (isSaved) return { content: [...content, { type: "text", text: "note: it is too large to be shown here" }] };
  const side = Math.max(Number(result.width), Number(result.height));
  const smaller = { format: "jpeg", max_side: Math.floor(format === "jpeg" ? side * 0.7 : side) };
  const again = await imageReply(tool, { ...params, ...smaller }, client, options);
  // What happened in the tab is told only once.
  const told = renderTabEvents(result) || result.comments;
  return told ? { content: [...content, ...again.content] } : again;
}
