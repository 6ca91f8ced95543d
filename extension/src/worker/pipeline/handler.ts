import type { AnyCommand, ParamsOf, ResultOf } from "#protocol/command.ts";
import type { TabContext } from "../actions/context.ts";
import type { Progress } from "../base/progress.ts";
import type { RunStep } from "../features/flows/run.ts";
import type { Services } from "../features/services.ts";
import type { Session } from "../sessions/session.ts";
import type { Client } from "./clients.ts";
import type { RequestGate } from "./gate-in.ts";

export interface Context {
  services: Services;
  client: Client;
  progress: Progress;
  /** A handler needs it only for what is not the session's yet, such as one of the person's tabs. */
  gate: RequestGate;
}

export interface SessionContext extends Context {
  session: Session;
}

export interface PageContext extends SessionContext, TabContext {}

interface ContextByScope {
  client: never;
  browser: Context;
  either: Context & { session?: Session };
  session: SessionContext & { runStep: RunStep };
  page: PageContext;
}

/** The pipeline adds the tab's id, and what happened in the tab, to the result of a page command. */
type Returned<C extends AnyCommand> = C["scope"] extends "page" ? Omit<ResultOf<C>, "tab_id"> : ResultOf<C>;

export interface Handler {
  command: AnyCommand;
  run(params: never, context: never): unknown;
}

/**
 * Pairs a command with its work. Sessions, both gates, logging, evidence and timing are the pipeline's.
 *
 * A page command's handler may be run again from its start when the person steps in, unless it has set
 * `progress.request.hasActed`. So it sets that before it does what must not be done twice, as `deliver` and `goTo` do.
 */
export function handle<C extends AnyCommand>(
  command: C,
  run: (params: ParamsOf<C>, context: ContextByScope[C["scope"]]) => Returned<C> | Promise<Returned<C>>,
): Handler {
  return { command, run };
}
