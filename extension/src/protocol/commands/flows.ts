import { z } from "zod";
import { defineCommand } from "../command.ts";
import { formatDuration } from "../duration.ts";
import { isRecord } from "../messages.ts";
import { PageResult } from "../schemas.ts";
import { marked, OwnText } from "../secrecy.ts";
import { plural, quote } from "../text.ts";

const Timing = z.record(z.string(), z.number());

export const CompletedStep = z.object({
  index: z.int(),
  method: OwnText,
  duration_ms: z.number(),
  timing: Timing,
  // Each step has been masked by its own command's marks.
  output: marked("own", z.unknown()),
});
export type CompletedStep = z.output<typeof CompletedStep>;

export const flowRun = defineCommand({
  name: "flow",
  method: "flow.run",
  summary: "Run steps in one request, up to the first that fails.",
  verb: "flow",
  scope: "session",
  effect: "none",
  params: {
    flow: z.looseObject({}).describe("An object with steps, and optionally name, timeout and assertions."),
    variables: z.record(z.string(), z.string()).default({}).describe("The values for {{name}}."),
    literal: z.boolean().default(false).describe("The values are in the flow already, so that {{…}} is plain text."),
    progress: z.boolean().default(false).describe("Send a flow.step event after each step."),
  },
  ownCli: true,
  defaultTimeoutMs: 24 * 60 * 60 * 1000,
  result: z.object({ name: z.string(), duration_ms: z.number(), completed_steps: z.array(CompletedStep) }),
  runsSteps: true,
  print: ({ name, duration_ms: duration, completed_steps: steps }, { printSteps }) => [
    ...printSteps(steps),
    `flow ${quote(name)} passed: ${plural(steps.length, "step")} in ${formatDuration(duration)}`,
  ],
  mcp: {
    summary:
      'Run steps in one call, up to the first that fails. A step is a tool\'s name without browser_, with its arguments: {"click":{"target":"@e3"}}. There is also assert. Actions print nothing there, so end with wait_for and snapshot.',
    // The flow's fields are at the top, which spares a level of nesting. The wire's `flow` works too.
    schema: z.object({ steps: z.array(z.looseObject({})) }),
    everyday: ["steps"],
    toParams: ({ flow, variables, timeout_ms, session_id: _, ...fields }) => ({
      flow: isRecord(flow) ? flow : fields,
      variables,
      timeout_ms,
      literal: variables === undefined && !isRecord(flow),
      progress: true,
    }),
    rawText: true,
  },
});

const RecordedSteps = marked("reusable", z.array(z.record(z.string(), z.unknown())));

export const recordStart = defineCommand({
  name: "record start",
  summary: "Start recording what the person or the agent does in the tab.",
  verb: "record",
  scope: "page",
  effect: "interact",
  params: {},
  result: PageResult.extend({ recording: z.literal(true) }),
});

export const recordStop = defineCommand({
  name: "record stop",
  summary: "End the recording, and write it as a flow that checks its outcome. What was typed becomes variables.",
  verb: "endRecording",
  scope: "page",
  effect: "interact",
  params: {},
  moreArgs: ["out"],
  clientParams: {
    out: z.string().optional().describe("The file to write. By default a new one under $TABREIN_HOME/captures."),
  },
  result: PageResult.extend({
    flow: z.object({ name: OwnText, steps: RecordedSteps, assertions: RecordedSteps.optional() }),
    variables: z.array(OwnText),
  }),
  files: { writes: { param: "out", field: "flow", format: "flow", defaultName: () => "flow.yaml", onlyOnce: true } },
  print: ({ path, flow, variables }) => [
    `${path}: ${plural(flow.steps.length, "step")}${flow.assertions ? `, ${plural(flow.assertions.length, "check")}` : ""}${variables.length > 0 ? `, needs ${variables.join(", ")}` : ""}`,
  ],
});
