import { doSteps } from "#protocol/commands/do.ts";
import { Doing } from "../features/do/run.ts";
import { handle } from "../pipeline/handler.ts";

export const doHandler = handle(doSteps, (params, { runStep, progress, session }) =>
  new Doing(params, runStep, progress).run(session.lease(params.tab_id).tab.url),
);
