import type { ClientCommand, Send } from "#protocol/client-side.ts";
import type { CompletedStep } from "#protocol/commands/flows.ts";
import { flowRun } from "#protocol/commands/flows.ts";
import { TabreinError } from "#protocol/errors.ts";
import { readFlow } from "#protocol/flow.ts";
import type { Params } from "#protocol/messages.ts";
import { snakeCase } from "#protocol/tool-method.ts";
import { validate } from "#protocol/validate.ts";

/** Does what a command's definition asks of the client, before and after `send`. */
type RunClientSide = (command: ClientCommand, params: Params, send: Send) => Promise<unknown>;

interface PreparedStep {
  wireParams: Params;
  finish: (output: unknown) => Promise<unknown>;
}

/** Runs the client side of a step up to the point where it would send its request. */
function prepareStep(work: (send: Send) => Promise<unknown>): Promise<PreparedStep> {
  return new Promise((begun, failed) => {
    const done = work(
      (wireParams) =>
        new Promise((answer) => {
          const finish = (output: unknown): Promise<unknown> => {
            answer(output);
            return done;
          };
          begun({ wireParams, finish });
        }),
    );
    done.catch(failed);
  });
}

/** Sends a flow as one request. Its uploads and secrets are read before step 1, and its files written after the last. */
export async function sendFlow(params: Params, send: Send, runClientSide: RunClientSide): Promise<Params> {
  const { flow: source, variables, literal } = validate(flowRun, params);
  const { name, timeoutMs, steps } = readFlow(source, {
    variables: literal ? undefined : variables,
    withClientParams: true,
  });
  const begun: PreparedStep[] = [];
  const wireSteps: Params[] = [];
  for (const { command, params: own } of steps) {
    const step = await prepareStep((sendStep) =>
      runClientSide(command, { ...own, session_id: params.session_id }, sendStep),
    );
    const { session_id: _, ...wireParams } = step.wireParams;
    begun.push(step);
    wireSteps.push({ [snakeCase(command.name)]: wireParams });
  }
  const finished = (completed: unknown): Promise<CompletedStep[]> =>
    Promise.all(
      (completed as CompletedStep[]).map(async (step) => ({
        ...step,
        output: await begun[step.index - 1]?.finish(step.output),
      })),
    );
  const flow = { name, timeout_ms: timeoutMs, steps: wireSteps };
  const result = (await send({ ...params, flow, variables: undefined, literal: true }).catch(async (error) => {
    if (!(error instanceof TabreinError) || !error.data.completed_steps) throw error;
    throw error.withData({ completed_steps: await finished(error.data.completed_steps) });
  })) as Params;
  return { ...result, completed_steps: await finished(result.completed_steps) };
}
