import type { AnyCommand } from "#protocol/command.ts";
import type { CompletedStep } from "#protocol/commands/flows.ts";
import { formatDuration } from "#protocol/duration.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { Flow } from "#protocol/flow.ts";
import { LIMITS } from "#protocol/limits.ts";
import type { Params } from "#protocol/messages.ts";
import { clip } from "#protocol/text.ts";
import { Progress } from "../../base/progress.ts";
import { type Outcome, RequestState } from "../../base/request-state.ts";

/** Runs one step as a request of its own, which ends when `parent` does. Without tags it is not logged. Never rejects. */
export type RunStep = (
  command: AnyCommand,
  params: Params,
  parent: Progress,
  logTags: { flow?: string; step_index?: number } | undefined,
) => Promise<Outcome>;

const tenths = (ms: number): number => Math.round(ms * 10) / 10;

/** Runs the steps in order, up to the first that fails. */
export async function runFlow(
  { name, timeoutMs = LIMITS.timeoutMs, steps }: Flow,
  runStep: RunStep,
  onStep: (step: CompletedStep) => void,
  progress: Progress,
): Promise<{ name: string; duration_ms: number; completed_steps: CompletedStep[] }> {
  const startedAt = performance.now();
  const completed: CompletedStep[] = [];
  const clock = new Progress({ parent: progress, request: new RequestState(), timeoutMs });
  Object.assign(clock.request, { pausesForPerson: true, onlySite: progress.request.onlySite });
  clock.request.timeoutError = (): TabreinError =>
    new TabreinError(
      "timeout",
      `the flow's own time of ${formatDuration(timeoutMs)} ran out`,
      "raise its timeout, which is apart from those of its steps",
      { reason: "flow_timeout", elapsed_ms: clock.request.elapsedMs },
    );
  try {
    for (const [position, { command, params }] of steps.entries()) {
      const { method } = command;
      const index = position + 1;
      // The request may be ended from outside at any moment, and its error is to say how far it came.
      progress.request.errorData = {
        flow_name: name,
        failed_step: index,
        failed_method: method,
        completed_steps: completed,
      };
      const stepStartedAt = performance.now();
      const restartClock = command.stopsFlowClock ? clock.stopClock() : undefined;
      const outcome = await runStep(command, params, clock, { flow: clip(name, 100), step_index: index });
      restartClock?.();
      const output = "result" in outcome ? outcome.result : null;
      const step = {
        index,
        method,
        duration_ms: tenths(performance.now() - stepStartedAt),
        timing: { ...outcome.timing },
        output,
      };
      const error = "error" in outcome ? outcome.error : command.stepError?.(output);
      if (error) {
        const { evidence: _, ...data } = error.data;
        const cause = { ...error.toWire(), data };
        throw new TabreinError(error.code, `step ${index} (${command.name}): ${error.message}`, error.hint, {
          ...error.data,
          failed_step_result: { ...step, error: cause },
          cause,
        });
      }
      completed.push(step);
      onStep(step);
    }
  } finally {
    clock.finish();
  }
  return { name, duration_ms: tenths(performance.now() - startedAt), completed_steps: completed };
}
