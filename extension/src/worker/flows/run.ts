import type { CompletedStep } from "#protocol/commands/flows.ts";
import { formatDuration } from "#protocol/duration.ts";
import { type ErrorCode, TabreinError } from "#protocol/errors.ts";
import type { Flow } from "#protocol/flow.ts";
import { LIMITS } from "#protocol/limits.ts";
import { isRecord } from "#protocol/messages.ts";
import { clip } from "#protocol/text.ts";
import type { SessionContext } from "../pipeline/handler.ts";
import { Progress, Trail } from "../pipeline/progress.ts";

/** What becomes of a flow when the person does not continue. */
const HELP_ENDINGS: Record<string, [ErrorCode, string]> = {
  cancelled: ["user_aborted", "the person cancelled the request for help"],
  timed_out: ["timeout", "the person did not answer the request for help in time"],
  navigated: ["cancelled", "the page navigated during the request for help"],
};

const tenths = (ms: number): number => Math.round(ms * 10) / 10;

/** Runs each step through the pipeline, within the one turn that the flow has in its session's queue. */
export async function runFlow(
  { name, timeoutMs, steps }: Flow,
  onStep: (step: CompletedStep) => void,
  context: SessionContext,
): Promise<{ name: string; duration_ms: number; completed_steps: CompletedStep[] }> {
  const { core, progress } = context;
  const startedAt = performance.now();
  const completed: CompletedStep[] = [];
  const clock = new Progress(timeoutMs ?? LIMITS.timeoutMs, progress, new Trail());
  clock.trail.explain = (): TabreinError =>
    new TabreinError(
      "timeout",
      `the flow's own time of ${formatDuration(timeoutMs ?? 0)} ran out`,
      "raise its timeout, which is apart from those of its steps",
      { reason: "flow_timeout", elapsed_ms: clock.trail.elapsedMs },
    );
  try {
    for (const [position, { command, params }] of steps.entries()) {
      const { method } = command;
      const index = position + 1;
      // The request may be ended from outside at any moment, and its error is to say how far it came.
      progress.trail.data = { flow_name: name, failed_step: index, failed_method: method, completed_steps: completed };
      const stepStartedAt = performance.now();
      const restart = method === "tool.request_help" ? clock.stopClock() : undefined;
      const { timing, ...outcome } = await core.pipeline.step(
        method,
        params,
        { ...context, progress: clock },
        { flow: clip(name, 100), step_index: index },
      );
      restart?.();
      const output = "result" in outcome ? outcome.result : undefined;
      const [code, why] = (restart && isRecord(output) && HELP_ENDINGS[String(output.outcome)]) || [];
      const error =
        "error" in outcome
          ? outcome.error
          : code && new TabreinError(code, why ?? "", "the steps after it were not run");
      if (error) {
        const { evidence: _, ...data } = error.data;
        const cause = { ...error.toWire(), data };
        const failed = {
          index,
          method,
          duration_ms: tenths(performance.now() - stepStartedAt),
          timing,
          output: output ?? null,
          error: cause,
        };
        throw new TabreinError(error.code, `step ${index} (${command.name}): ${error.message}`, error.hint, {
          ...error.data,
          failed_step_result: failed,
          cause,
        });
      }
      const step = {
        index,
        method,
        duration_ms: tenths(performance.now() - stepStartedAt),
        timing: { ...timing },
        output,
      };
      completed.push(step);
      onStep(step);
    }
  } finally {
    clock.finish();
  }
  return { name, duration_ms: tenths(performance.now() - startedAt), completed_steps: completed };
}
