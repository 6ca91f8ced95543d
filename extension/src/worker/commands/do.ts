import { doSteps } from "#protocol/commands/do.ts";
import { runSteps } from "../features/do/run.ts";
import { handle } from "../pipeline/handler.ts";

export const doHandler = handle(doSteps, (params, { runStep, progress, session }) =>
  runSteps(params, session.lease(params.tab_id).tab.url, runStep, progress),
);
