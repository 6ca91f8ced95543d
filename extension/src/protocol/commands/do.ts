import { z } from "zod";
import { defineCommand } from "../command.ts";
import { LIMITS } from "../limits.ts";
import { ActionResult, actionParams, PageResult, SnapshotDelta } from "../schemas.ts";

export const doSteps = defineCommand({
  name: "do",
  summary: "Click and fill in by words, step by step. It stops at the first step that fails.",
  verb: "use",
  scope: "session",
  effect: "interact",
  leastEffect: "follow",
  params: {
    steps: z
      .array(z.string().min(1).max(LIMITS.filledCharacters))
      .min(1)
      .max(LIMITS.doSteps)
      .describe(
        "A target to click, `LABEL=VALUE` to set a control as `fill-form` does, `press KEY`, `submit` for a form's main button, or `confirm` for a yes if one is asked for.",
      ),
    tab_id: z.int().optional().describe("Another of the session's tabs than its current one."),
    ...actionParams,
  },
  args: ["steps"],
  hasProof: true,
  defaultTimeoutMs: 300_000,
  result: PageResult.extend({
    steps: z.int(),
    done: z.array(z.string()).describe("What each click, key or run of fields has met."),
    remarks: z.array(z.string()).describe("Those of them that differ from what the step has said."),
    verified: ActionResult.shape.verified,
    navigated_to: z.string().optional(),
    snapshot_delta: SnapshotDelta.optional(),
  }),
  // The address is on the same site, unless a remark says otherwise.
  print: ({ remarks, navigated_to: url, snapshot_delta: delta }) => [
    `ok${remarks[0] ? `, with ${remarks.join(", ")}` : ""}${url ? ` (at ${url.replace(/^\w+:\/\/[^/]+/, "")})` : ""}`,
    ...(delta?.text.split("\n") ?? []),
  ],
  mcp: {
    summary:
      'Click and fill in by words, also on screens not yet seen: ["Users", "Edit @ Ann", "City=Oslo", "submit"]. Stops where one fails.',
    everyday: ["steps"],
    descriptions: { steps: "" },
  },
});
