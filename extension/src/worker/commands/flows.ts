import { flowRun, recordStart, recordStop } from "#protocol/commands/flows.ts";
import { TabreinError } from "#protocol/errors.ts";
import { readFlow } from "#protocol/flow.ts";
import { plural } from "#protocol/text.ts";
import type { Progress } from "../base/progress.ts";
import { BlankPage } from "../cdp/frames.ts";
import type { Tab } from "../cdp/tab.ts";
import { isRecording, recorder } from "../features/flows/recording.ts";
import { runFlow } from "../features/flows/run.ts";
import { handle } from "../pipeline/handler.ts";

export const flowRunHandler = handle(flowRun, (params, { session, client, progress, runStep }) => {
  const flow = readFlow(params.flow, { variables: params.literal ? undefined : params.variables });
  const payload = { session_id: session.id, steps: flow.steps.length };
  return runFlow(
    flow,
    runStep,
    ({ output: _, ...step }) =>
      params.progress && client.emit({ event: "flow.step", payload: { ...payload, ...step } }),
    progress,
  );
});

/** Resolves when the page has got all earlier messages, and its own have arrived. */
async function roundTrip(tab: Tab, progress: Progress): Promise<void> {
  await tab.frames.readMain("viewport", null, progress).catch((error) => {
    if (!(error instanceof BlankPage)) throw error;
  });
}

export const recordStartHandler = handle(recordStart, async (_, { lease, tab, progress }) => {
  if (isRecording(lease))
    throw new TabreinError("invalid_params", "this tab is already being recorded", "end that with `record stop`");
  progress.request.hasActed = true;
  recorder.of(lease).start();
  await roundTrip(tab, progress);
  return { recording: true as const };
});

export const recordStopHandler = handle(recordStop, async (_, context) => {
  const { lease, tab, progress } = context;
  if (isRecording(lease)) await progress.withTimeout(1000, (limited) => roundTrip(tab, limited)).catch(() => {});
  const assertions = await progress
    .withTimeout(progress.remainingMs / 2, (limited) =>
      recorder.of(lease).checksOfOutcome({ ...context, progress: limited }),
    )
    .catch(() => undefined);
  progress.signal.throwIfAborted();
  const recording = recorder.of(lease).stop();
  if (!recording)
    throw new TabreinError("invalid_params", "this tab is not being recorded", "begin with `record start`");
  if (!assertions) lease.report("notes", "the page could not be read, so the flow ends without checks of its outcome");
  if (recording.missed > 0) lease.report("notes", `${plural(recording.missed, "action")} could not be recorded`);
  return {
    flow: {
      name: "recording",
      steps: recording.steps.map(({ name, params }) => ({ [name]: params })),
      ...(assertions?.length && { assertions }),
    },
    variables: recording.steps.flatMap(({ variable }) => variable ?? []),
  };
});
