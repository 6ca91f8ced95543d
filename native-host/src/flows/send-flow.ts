import type { CompletedStep } from "../../../extension/src/protocol/commands/flows.ts";
import { flowRun } from "../../../extension/src/protocol/commands/flows.ts";
import { TabreinError } from "../../../extension/src/protocol/errors.ts";
import { readFlow } from "../../../extension/src/protocol/flow.ts";
import type { Params } from "../../../extension/src/protocol/frames.ts";
import { validate } from "../../../extension/src/protocol/validate.ts";
import type { Send } from "../client/client-sides.ts";

/** Does a command's share of the work on the agent's side, around `send`. */
type AsClient = (method: string, params: Params, send: Send) => Promise<unknown>;

interface HalfDone {
  wireParams: Params;
  finish: (output: unknown) => Promise<unknown>;
}

/** Runs the client's share of a step up to the point where it would send its request. */
function begin(work: (send: Send) => Promise<unknown>): Promise<HalfDone> {
  return new Promise((begun, failed) => {
    const done = work(
      (wireParams) =>
        new Promise((answer) => {
          const finish = (output: unknown): Promise<unknown> => {
            answer(output as Params);
            return done;
          };
          begun({ wireParams, finish });
        }),
    );
    done.catch(failed);
  });
}

/** Sends a flow as one request. Its uploads and secrets are read before step 1, and its files written after the last. */
export async function sendFlow(params: Params, send: Send, asClient: AsClient): Promise<Params> {
  const { flow: source, variables, literal } = validate(flowRun, params);
  const { name, timeoutMs, steps } = readFlow(source, {
    variables: literal ? undefined : variables,
    withClientParams: true,
  });
  const begun: HalfDone[] = [];
  const wireSteps: Params[] = [];
  for (const {
    command: { method },
    params: own,
  } of steps) {
    const step = await begin((sendStep) => asClient(method, { ...own, session_id: params.session_id }, sendStep));
    const { session_id: _, ...wireParams } = step.wireParams;
    begun.push(step);
    wireSteps.push({ [method.slice("tool.".length)]: wireParams });
  }
  const finished = (completed: unknown): Promise<CompletedStep[]> =>
    Promise.all(
      (completed as CompletedStep[]).map(async (step) => ({
        ...step,
        output: await begun[step.index - 1]?.finish(step.output),
      })),
    );
  const flow = { name, timeout_ms: timeoutMs, steps: wireSteps };
  const result = await send({ ...params, flow, variables: undefined, literal: true }).catch(async (error) => {
    if (!(error instanceof TabreinError) || !error.data.completed_steps) throw error;
    throw error.withData({ completed_steps: await finished(error.data.completed_steps) });
  });
  return { ...result, completed_steps: await finished(result.completed_steps) };
}
