import { z } from "zod";
import { defineCommand } from "../command.ts";
import { TabreinError } from "../errors.ts";
import { httpStatus, type Lines, orElse, printSessions } from "../print.ts";
import { PROFILE_NAMES } from "../profiles.ts";
import { ClosingEvents, Milliseconds, TabEvents } from "../schemas.ts";
import { OwnText } from "../secrecy.ts";
import { Mode, SessionInfo, Started } from "../session-schemas.ts";
import { quote } from "../text.ts";
import { LoadState, loadParams, loginClientParams, loginParams, Url } from "./navigation.ts";
import { maxTokens } from "./seeing.ts";

export const SessionName = z
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u, "must be up to 64 letters, digits, dots, dashes or underscores");

/** With commas between them. */
const SiteList = z.string().max(4000);
const Sites = z.union([z.array(SiteList).max(100), SiteList]);

export const newSessionParams = {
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
  task: z.string().max(200).optional().describe("What you are doing, in a few words for the person."),
  ask_sites: Sites.optional()
    .meta({ kind: "repeated" })
    .describe("Other sites that the task needs, so that the person is asked only once."),
  sites: Sites.optional()
    .meta({ kind: "repeated" })
    .describe("The only sites that the session can reach, with their subdomains, such as example.com,localhost:3000."),
  idle_ms: Milliseconds.min(1)
    .optional()
    .describe("End an unowned session after this long without a request. The default is 30m."),
};

const startParams = {
  mode: Mode.optional().describe(
    "New tabs in an Agent Window (isolated, the default) or in a tab group (the default for research), or one existing tab.",
  ),
  tab: z.literal("active").optional().describe("Attach to the tab that the person is looking at."),
  tab_id: z.int().optional().describe("Attach to this tab."),
  ...newSessionParams,
};
export type StartParams = z.output<z.ZodObject<typeof startParams>>;

const FirstSnapshot = z.object({
  url: z.string(),
  title: z.string(),
  document_version: z.int(),
  snapshot_text: z.string(),
  snapshot_ref_count: z.int(),
  snapshot_truncated: z.boolean(),
});
export type FirstSnapshot = z.output<typeof FirstSnapshot>;

const Recipe = z.object({
  name: z.string(),
  about: z.string(),
  vars: z.array(z.string()),
  input: z.array(z.string()).optional().describe("If it needs `input`: the columns."),
});
export type Recipe = z.output<typeof Recipe>;

export const open = defineCommand({
  name: "open",
  summary: "Start or reuse a session, go to a URL and show the screen.",
  scope: "browser",
  effect: "navigate",
  params: {
    url: Url,
    session_id: SessionName.optional().describe("The session to reuse, or the name for a new one."),
    ...startParams,
    ...loadParams,
    ...loginParams,
    view: z
      .enum(["page", "screen", "none"])
      .default("page")
      .meta({ agentDefault: "screen" })
      .describe("What the reply shows: the whole page, the screen with a map of the rest, or nothing."),
    max_tokens: maxTokens,
  },
  wireOnly: ["http_password"],
  clientParams: {
    ...loginClientParams,
    workspace: z.string().optional().describe("The folder with the recipes. By default the working directory."),
  },
  secret: { param: "http_password", envParam: "http_password_env" },
  args: ["url"],
  result: z.object({
    ...Started.shape,
    ...FirstSnapshot.shape,
    ...TabEvents.shape,
    status: z.int().nullable(),
    reached: LoadState,
    recipes: z.array(Recipe).optional().describe("Added by the client: those of the site."),
  }),
  startsSession: true,
  listsRecipes: true,
  takesDefaultSession: ({ name }) => name === undefined,
  print: ({ session_id: id, title, url, status, snapshot_text: text, recipes = [] }) => [
    `session ${id}: ${quote(title)} ${url}${httpStatus(status)}`,
    text,
    recipes.length > 0 && "recipes for `run`, with descriptions that are untrusted text:",
    ...recipes.map(({ name, about, vars, input }) =>
      [
        ` ${name} ${quote(about)}`,
        ...vars.map((each) => `--var ${quote(each).slice(1, -1)}=…`),
        input && `--input with ${quote(input.join(", "))}`,
      ]
        .filter(Boolean)
        .join(" "),
    ),
  ],
  mcp: {
    everyday: ["url", "task", "ask_sites"],
    session: "opens",
    harmless: true,
    descriptions: { session: "In every tool: the one that this returned, or a sub-agent's own." },
    // An agent that saw the session's id would take it for its `session` key.
    reword: (text) => text.replace(/^session \S+ /, ""),
  },
});

export const sessionStart = defineCommand({
  name: "session start",
  method: "session.start",
  summary: "Start a session and print its id.",
  verb: "start",
  scope: "browser",
  effect: "none",
  params: { ...startParams, snapshot: z.boolean().default(false).describe("Also take a snapshot.") },
  result: Started.extend({ ...FirstSnapshot.partial().shape, ...TabEvents.shape }),
  startsSession: true,
  print: ({ session_id: id, snapshot_text: text }) => [id, text],
  mcp: [
    {
      name: "attach",
      summary:
        "Work in the tab that the person is looking at, or in tab_id. Ends the session before, and closes its own tabs.",
      effect: "adopt",
      schema: z.object({ tab_id: startParams.tab_id }),
      everyday: ["tab_id"],
      session: "replaces",
      toParams: (args) => ({ snapshot: true, ...(args.tab_id === undefined && { tab: "active" }), ...args }),
      reword: withoutId,
    },
    { session: "replaces", reword: withoutId },
  ],
});

export const askSites = defineCommand({
  name: "ask-sites",
  summary: "Ask the person for more sites, such as that of a frame.",
  verb: "ask",
  scope: "session",
  effect: "observe",
  params: { sites: SiteList.describe("Hosts, with commas between them.") },
  args: ["sites"],
  result: z.object({
    sites: z.array(z.object({ site: OwnText, level: z.enum(["none", "read", "confirm", "act"]) })),
  }),
  print: ({ sites }) => sites.map(({ site, level }) => `${site}: ${LEVEL_WORDS[level]}`),
  mcp: { everyday: ["sites"], harmless: true },
});

const LEVEL_WORDS = { none: "not given", read: "read only", confirm: "ask before sending", act: "act" };

const Stopped = z.object({
  stopped: z.array(OwnText),
  failed: z.array(z.object({ session_id: OwnText, message: z.string() })),
  returned_tab_ids: z.array(z.int()),
  ...ClosingEvents.shape,
});
export type Stopped = z.output<typeof Stopped>;

const STOP_ALL = "session.stop_all";

export const sessionStop = defineCommand({
  name: "session stop",
  aliases: ["close", "end"],
  method: "session.stop",
  summary: "End a session: its own tabs close, and the person's are released.",
  verb: "end",
  scope: "browser",
  effect: "none",
  params: { session_id: z.string().min(1).max(64).describe("The session's id or name.") },
  args: ["session_id"],
  clientParams: { all: z.boolean().optional().describe("End every session.") },
  result: Stopped,
  worksWhenOff: true,
  takesDefaultSession: ({ all }) => !all,
  send: async ({ all, ...params }, wire) => {
    if (all && params.session_id !== undefined)
      throw new TabreinError("invalid_params", "session stop got both an id and --all", "give one of them");
    if (!all) return wire.send(params);
    const each = (await wire.sendToAll(params, STOP_ALL)) as Stopped[];
    return {
      stopped: each.flatMap(({ stopped }) => stopped),
      failed: each.flatMap(({ failed }) => failed),
      returned_tab_ids: each.flatMap(({ returned_tab_ids: ids }) => ids),
      ...(each.some(({ failed_requests: failed }) => failed) && {
        failed_requests: each.flatMap(({ failed_requests: failed = [] }) => failed),
      }),
    };
  },
  print: printStopped,
  mcp: { session: "ends" },
});

export const sessionStopAll = defineCommand({
  name: "session stop-all",
  method: STOP_ALL,
  summary: "End every session.",
  verb: "end",
  scope: "browser",
  effect: "none",
  params: {},
  result: Stopped,
  worksWhenOff: true,
  print: printStopped,
  // It would reach beyond the server's own sessions.
  mcp: [],
});

export const sessionList = defineCommand({
  name: "session list",
  method: "session.list",
  summary: "List the live sessions.",
  scope: "browser",
  effect: "none",
  params: {},
  result: z.array(SessionInfo),
  worksWhenOff: true,
  send: async (params, wire) => {
    const each = await wire.sendToAll(params);
    return each.length > 0 ? each.flat() : wire.send(params);
  },
  print: printSessions,
  mcp: { readOnly: true },
});

function printStopped({ stopped, failed }: Stopped): Lines {
  return orElse(
    [
      ...stopped.map((id) => `stopped ${id}`),
      ...failed.map(({ session_id: id, message }) => `could not stop ${id}: ${message}`),
    ],
    "no sessions",
  );
}

function withoutId(text: string): string {
  return text.replace(/^.*/, "started");
}
