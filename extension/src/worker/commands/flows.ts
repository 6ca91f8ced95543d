import { flowRun, recordStart, recordStop } from "#protocol/commands/flows.ts";
import { TabreinError } from "#protocol/errors.ts";
import { readFlow } from "#protocol/flow.ts";
import { plural } from "#protocol/text.ts";
import { BlankPage } from "../browser/frames.ts";
import { takeNavigation } from "../flows/recording.ts";
import { runFlow } from "../flows/run.ts";
import { handle, type PageContext } from "../pipeline/handler.ts";

export const flowRunHandler = handle(flowRun, ({ flow: source, variables, literal, progress: tells }, context) => {
  const flow = readFlow(source, { variables: literal ? undefined : variables });
  const payload = { session_id: context.session.id, steps: flow.steps.length };
  return runFlow(
    flow,
    ({ output: _, ...step }) => tells && context.client.send({ event: "flow.step", payload: { ...payload, ...step } }),
    context,
  );
});

/** Resolves when the page has heard whether it is being recorded, and has told all that it saw before. */
async function tellPage({ tab, session, progress }: PageContext): Promise<void> {
  session.save();
  for (const frame of tab.frames.connected) frame.post({ type: "record", on: tab.lease.recording !== undefined });
  await tab.frames.askMain("viewport", null, progress).catch((error) => {
    if (!(error instanceof BlankPage)) throw error;
  });
}

export const recordStartHandler = handle(recordStart, async (_, context) => {
  const { tab } = context;
  if (tab.lease.recording)
    throw new TabreinError("invalid_params", "this tab is already being recorded", "end that with `record stop`");
  tab.lease.recording = { steps: [], missed: 0 };
  takeNavigation(tab, tab.url, "typed");
  await tellPage(context);
  return { recording: true as const };
});

export const recordStopHandler = handle(recordStop, async (_, context) => {
  const { tab, session, progress } = context;
  const { recording } = tab.lease;
  if (!recording)
    throw new TabreinError("invalid_params", "this tab is not being recorded", "begin with `record start`");
  await progress.briefly(1000, (brief) => tellPage({ ...context, progress: brief })).catch(() => {});
  tab.lease.recording = undefined;
  for (const frame of tab.frames.connected) frame.post({ type: "record", on: false });
  session.save();
  if (recording.missed > 0) tab.report("notes", `${plural(recording.missed, "action")} could not be recorded`);
  return {
    flow: { name: "recording", steps: recording.steps.map(({ name, params }) => ({ [name]: params })) },
    variables: recording.steps.flatMap(({ variable }) => variable ?? []),
  };
});
