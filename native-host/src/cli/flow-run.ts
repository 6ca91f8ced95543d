import { randomUUID } from "node:crypto";
import type { ResultOf } from "#protocol/command.ts";
import { type CompletedStep, flowRun } from "#protocol/commands/flows.ts";
import { sessionStart, sessionStop } from "#protocol/commands/session.ts";
import { formatDuration } from "#protocol/duration.ts";
import { messageOf, TabreinError } from "#protocol/errors.ts";
import type { Flow } from "#protocol/flow.ts";
import { variablesIn } from "#protocol/flow-variables.ts";
import type { EventMessage, Params } from "#protocol/messages.ts";
import type { Started } from "#protocol/session-schemas.ts";
import { plural } from "#protocol/text.ts";
import type { Client } from "../client/client.ts";
import type { CallOptions } from "../client/connection.ts";
import { withEnvironment } from "../client/environment.ts";
import { writeOutput } from "../client/output-files.ts";
import { perform } from "../client/perform.ts";
import { renderResult } from "../client/render.ts";
import { FlowFile } from "../flows/flow-file.ts";
import { junitReport, stepCases } from "../flows/junit.ts";
import { checkVideoFlag, withVideo } from "./flow-video.ts";
import { variablesOf } from "./pairs.ts";
import { withClient } from "./request.ts";
import type { Terminal } from "./terminal.ts";

export interface RunFlags {
  var?: string[];
  each?: string;
  fromRow?: string;
  junit?: string;
  video?: string;
  session?: string;
  mode?: string;
  profile?: string;
  allowPrivate?: boolean;
}

export function validateFlow(path: string, flags: RunFlags, terminal: Terminal): void {
  const file = new FlowFile(path);
  const { name, steps } = file.read(flags.var && variablesOf(flags.var));
  const variables = [...variablesIn(file.source).keys()];
  const assertions = steps.filter(({ path: [list] }) => list === "assertions").length;
  const result = { valid: true, name, steps: steps.length - assertions, assertions, variables };
  terminal.result(result, () =>
    [
      `${path} is valid: ${plural(result.steps, "step")}`,
      assertions > 0 && plural(assertions, "assertion"),
      variables.length > 0 && `needs ${variables.join(", ")}`,
    ]
      .filter(Boolean)
      .join(", "),
  );
}

export interface FlowSession {
  client: Client;
  options: CallOptions;
  sessionId: string;
}

/** Does the work in the session that the flags name, or in one of its own. */
export function inFlowSession<T>(
  flags: RunFlags,
  terminal: Terminal,
  onStep: (step: Params) => void,
  work: (session: FlowSession) => Promise<T>,
): Promise<T> {
  const start = Object.fromEntries(
    Object.entries({ mode: flags.mode, profile: flags.profile, allow_private: flags.allowPrivate }).filter(
      ([, value]) => value,
    ),
  );
  const given = flags.session ?? (process.env.TABREIN_SESSION || undefined);
  if (given !== undefined && Object.keys(start).length > 0)
    throw new TabreinError(
      "invalid_params",
      "--mode, --profile and --allow-private are for a session of the flow's own",
      "leave them out, or leave out --session and TABREIN_SESSION",
    );
  const onEvent = ({ event, payload }: EventMessage): void => {
    if (event === "session.user_interrupt") terminal.notice("paused: the person has taken over");
    if (event === "flow.step") onStep(payload);
  };
  // A session that is started for the flow is owned, so that it ends with this process, however the process ends.
  return withClient(
    terminal,
    async (client, options) => {
      const sessionId =
        given ??
        ((await perform(client, sessionStart, withEnvironment(sessionStart, start), options)) as Started).session_id;
      try {
        return await work({ client, options, sessionId });
      } finally {
        if (given === undefined) await perform(client, sessionStop, { session_id: sessionId }).catch(() => {});
      }
    },
    { ownerId: randomUUID(), onEvent },
  );
}

/** The error of a step, with that step's line in the file. */
export function withLine(error: TabreinError, file: FlowFile, { steps }: Flow): TabreinError {
  const step = steps[Number(error.data.failed_step) - 1];
  if (!step) return error;
  const line = file.lineOf(step.path);
  return new TabreinError(error.code, `${file.path}:${line}: ${error.message}`, error.hint, {
    ...error.data,
    file: file.path,
    line,
  });
}

export async function runFlow(path: string, flags: RunFlags, terminal: Terminal): Promise<void> {
  const file = new FlowFile(path);
  const variables = variablesOf(flags.var ?? []);
  const flow = file.read(variables);
  if (flags.video !== undefined) checkVideoFlag(flags.video, flow);
  const report = (completed: unknown, error?: TabreinError): void =>
    void (
      flags.junit &&
      writeOutput(flags.junit, junitReport(flow.name, stepCases(flow, (completed ?? []) as CompletedStep[], error)))
    );
  const onStep = (step: Params): void => {
    const phases = terminal.flags.timing
      ? Object.entries(step.timing as Params).map(([phase, us]) => ` ${phase}=${us}`)
      : [];
    const { name } = flow.steps[Number(step.index) - 1]?.command ?? {};
    terminal.notice(
      `✓ ${step.index}/${step.steps} ${name} ${formatDuration(Number(step.duration_ms))}${phases.join("")}`,
    );
  };

  const result = await inFlowSession(flags, terminal, onStep, (session) => {
    const params = { session_id: session.sessionId, flow: file.source, variables, progress: !terminal.flags.quiet };
    const run = (): Promise<ResultOf<typeof flowRun>> =>
      perform(session.client, flowRun, params, session.options) as Promise<ResultOf<typeof flowRun>>;
    return withVideo({ ...session, terminal, flow, path: flags.video }, run);
  }).catch((thrown) => {
    const error = TabreinError.from(thrown, "unsupported");
    try {
      report(error.data.completed_steps, error.data.flow_passed ? undefined : error);
    } catch (unwritten) {
      terminal.notice(`no JUnit report: ${messageOf(unwritten)}`);
    }
    throw withLine(error, file, flow);
  });
  report(result.completed_steps);
  terminal.result(result, () => renderResult(flowRun, result));
}
