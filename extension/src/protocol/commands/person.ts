import { z } from "zod";
import { defineCommand } from "../command.ts";
import { type ErrorCode, TabreinError } from "../errors.ts";
import { PageResult, Pattern, PersonsComment, PlainTarget, TabEvents, UsedTarget } from "../schemas.ts";
import { Started } from "../session-schemas.ts";
import { newSessionParams, SessionName } from "./session.ts";

const UNHELPED = {
  cancelled: ["user_aborted", "the person cancelled the request for help"],
  timed_out: ["timeout", "the person did not answer the request for help in time"],
  navigated: ["cancelled", "the page navigated during the request for help"],
} satisfies Record<string, [ErrorCode, string]>;

export const requestHelp = defineCommand({
  name: "request-help",
  summary: "Ask the person to do something in the tab, such as logging in, and wait for them.",
  verb: "help",
  scope: "page",
  effect: "observe",
  params: {
    prompt: z.string().max(2000).regex(/\S/, "must not be empty").describe("What they are to do."),
    title: z.string().max(100).optional().describe("A heading for it."),
    targets: z.array(PlainTarget).max(20).default([]).describe("A target to highlight."),
    until_url: Pattern.optional().describe(
      "Go on by itself at an address that matches this, whatever pages come before.",
    ),
    pick: z.boolean().default(false).describe("They answer by pointing in the page, which gives `comments`."),
    until_continue: z.boolean().default(false).describe("Wait through navigations, until they answer."),
  },
  moreArgs: ["prompt"],
  flags: { targets: "target" },
  defaultTimeoutMs: 5 * 60_000,
  result: PageResult.extend({
    outcome: z.enum(["continued", "cancelled", "timed_out", "navigated"]),
    note: z.string().nullable(),
    resolved_targets: z.array(UsedTarget.partial().extend({ matched: z.boolean() })),
  }),
  stopsFlowClock: true,
  stepError: ({ outcome }) => {
    if (outcome === "continued") return undefined;
    const [code, message] = UNHELPED[outcome];
    return new TabreinError(code, message, "the steps after it were not run");
  },
  mcp: {
    everyday: ["prompt", "until_continue", "pick"],
    descriptions: {
      until_continue: "Set it for a login: waits through redirects until they are done.",
      pick: "They answer by pointing.",
    },
  },
});

export const comments = defineCommand({
  name: "comments",
  summary: "Take what the person has pointed at and written, and the tab that it is in.",
  verb: "comments",
  scope: "browser",
  effect: "adopt",
  params: {
    wait: z.boolean().default(false).describe("Wait until they send some."),
    session_id: SessionName.optional().describe("The session to use, or the name for a new one in that tab."),
    ...newSessionParams,
  },
  defaultTimeoutMs: 5 * 60_000,
  result: z.object({ ...Started.partial().shape, ...TabEvents.shape, comments: z.array(PersonsComment) }),
  startsSession: true,
  takesDefaultSession: ({ name }) => name === undefined,
  print: ({ session_id: id }) => [id === undefined ? "the person has sent no comments" : `session ${id}`],
  mcp: {
    summary: "Take the comments that the person has pinned on a page, and its tab.",
    everyday: ["wait"],
    descriptions: { wait: "" },
    session: "opens",
    harmless: true,
    reword: (text) => text.replace(/^session \S+$/m, ""),
  },
});
