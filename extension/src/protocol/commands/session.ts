import { z } from "zod";
import { defineCommand } from "../command.ts";
import { PROFILE_NAMES } from "../profiles.ts";
import { Happenings, Milliseconds } from "../schemas.ts";
import { loadParams, Url } from "./navigation.ts";
import { maxTokens } from "./seeing.ts";

export const Mode = z.enum(["isolated", "group", "attach"]);
export type Mode = z.output<typeof Mode>;

const SessionName = z
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u, "must be up to 64 letters, digits, dots, dashes or underscores");

const startParams = {
  mode: Mode.optional().describe(
    "New tabs in an Agent Window (isolated, the default) or in a tab group (the default for research), or one existing tab.",
  ),
  tab: z.literal("active").optional().describe("Attach to the tab that the person is looking at."),
  tab_id: z.int().optional().describe("Attach to this tab."),
  name: SessionName.optional().describe("A name to use as the session's id. A live session of that name is reused."),
  profile: z
    .enum(PROFILE_NAMES)
    .optional()
    .describe("What the session may do, for its whole life. The default is full."),
  allow_private: z
    .boolean()
    .optional()
    .meta({ kind: "switch" })
    .describe("Let the profile research open this machine and its network."),
  idle_ms: Milliseconds.min(1)
    .optional()
    .describe("End an unowned session after this long without a request. The default is 30m."),
};
export type StartParams = z.output<z.ZodObject<typeof startParams>>;

const Started = z.object({
  session_id: z.string(),
  browser_instance_id: z.string(),
  mode: Mode,
  profile: z.enum(PROFILE_NAMES),
  agent_window_id: z.int().nullable(),
  attached_tab_id: z.int().nullable(),
  tab_id: z.int().nullable().describe("The current tab."),
});
export type Started = z.output<typeof Started>;

const FirstLook = z.object({
  url: z.string(),
  title: z.string(),
  document_version: z.int(),
  snapshot_text: z.string(),
  snapshot_ref_count: z.int(),
  snapshot_truncated: z.boolean(),
});
export type FirstLook = z.output<typeof FirstLook>;

export const SessionInfo = Started.extend({
  client: z.string(),
  owned: z.boolean(),
  tab_ids: z.array(z.int()),
  url: z.string().nullable().describe("The current tab's address, without its query."),
  user_in_control: z.boolean(),
  binding: z.enum(["bound", "tab_gone"]),
  started_at: z.string(),
});
export type SessionInfo = z.output<typeof SessionInfo>;

export const open = defineCommand({
  name: "open",
  summary: "Start or reuse a session, go to a URL and take a snapshot.",
  scope: "browser",
  effect: "navigate",
  params: {
    url: Url,
    session_id: SessionName.optional().describe("The session to reuse, or the name for a new one."),
    ...startParams,
    ...loadParams,
    max_tokens: maxTokens,
  },
  args: ["url"],
  everyday: ["url"],
  result: z.object({ ...Started.shape, ...FirstLook.shape, ...Happenings.shape, status: z.int().nullable() }),
});

export const sessionStart = defineCommand({
  name: "session start",
  method: "session.start",
  summary: "Start a session and print its id.",
  scope: "browser",
  effect: "none",
  params: { ...startParams, snapshot: z.boolean().default(false).describe("Also take a snapshot.") },
  result: Started.extend(FirstLook.partial().shape),
});

const Stopped = z.object({
  stopped: z.array(z.string()),
  failed: z.array(z.object({ session_id: z.string(), message: z.string() })),
  returned_tab_ids: z.array(z.int()),
});
export type Stopped = z.output<typeof Stopped>;

export const sessionStop = defineCommand({
  name: "session stop",
  method: "session.stop",
  summary: "End a session: its own tabs close, and the person's are released.",
  scope: "browser",
  effect: "none",
  params: { session_id: z.string().min(1).max(64).describe("The session's id or name.") },
  args: ["session_id"],
  clientParams: { all: z.boolean().optional().describe("End every session.") },
  result: Stopped,
});

export const sessionStopAll = defineCommand({
  name: "session stop-all",
  method: "session.stop_all",
  summary: "End every session.",
  scope: "browser",
  effect: "none",
  params: {},
  result: Stopped,
});

export const sessionList = defineCommand({
  name: "session list",
  method: "session.list",
  summary: "List the live sessions.",
  scope: "browser",
  effect: "none",
  params: {},
  result: z.array(SessionInfo),
});
