import { z } from "zod";
import { defineCommand } from "../command.ts";
import { PageResult } from "../schemas.ts";

const Timing = z.record(z.string(), z.number());

export const CompletedStep = z.object({
  index: z.int(),
  method: z.string(),
  duration_ms: z.number(),
  timing: Timing,
  output: z.unknown(),
});
export type CompletedStep = z.output<typeof CompletedStep>;

export const flowRun = defineCommand({
  name: "flow",
  method: "flow.run",
  summary: "Run steps in one request, up to the first that fails.",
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
});

export const recordStart = defineCommand({
  name: "record start",
  summary: "Start recording what the person or the agent does in the tab.",
  scope: "page",
  effect: "interact",
  params: {},
  result: PageResult.extend({ recording: z.literal(true) }),
});

export const recordStop = defineCommand({
  name: "record stop",
  summary: "End the recording, and write it as a flow. What was typed becomes variables.",
  scope: "page",
  effect: "interact",
  params: {},
  clientParams: {
    out: z.string().optional().describe("The file to write. By default a new one under $TABREIN_HOME/captures."),
  },
  result: PageResult.extend({
    flow: z.object({ name: z.string(), steps: z.array(z.record(z.string(), z.unknown())) }),
    variables: z.array(z.string()),
  }),
});
