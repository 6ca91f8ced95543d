import { z } from "zod";
import { defineCommand } from "../command.ts";
import { PageResult, Pattern, PlainTarget, UsedTarget } from "../schemas.ts";

export const requestHelp = defineCommand({
  name: "request-help",
  summary: "Ask the person to do something in the tab, such as logging in, and wait for them.",
  scope: "page",
  effect: "observe",
  params: {
    prompt: z.string().max(2000).regex(/\S/, "must not be empty").describe("What they are to do."),
    title: z.string().max(100).optional().describe("A heading for it."),
    targets: z.array(PlainTarget).max(20).default([]).describe("A ref or CSS selector to highlight."),
    until_url: Pattern.optional().describe(
      "Go on by itself at an address that matches this, whatever pages come before.",
    ),
  },
  flags: { targets: "target" },
  defaultTimeoutMs: 5 * 60_000,
  everyday: ["prompt", "until_url"],
  result: PageResult.extend({
    outcome: z.enum(["continued", "cancelled", "timed_out", "navigated"]),
    note: z.string().nullable(),
    resolved_targets: z.array(UsedTarget.partial().extend({ matched: z.boolean() })),
  }),
});
