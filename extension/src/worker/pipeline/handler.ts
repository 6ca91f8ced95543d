import type { AnyCommand, ParamsOf, ResultOf } from "#protocol/command.ts";
import type { Tab } from "../browser/tab.ts";
import type { Core } from "../core.ts";
import type { Client } from "../link/clients.ts";
import type { Intent } from "../policy/clearance.ts";
import type { Session } from "../sessions/session.ts";
import type { Progress } from "./progress.ts";

export interface Context {
  core: Core;
  client: Client;
  progress: Progress;
  runId: string | undefined;
}

export interface SessionContext extends Context {
  session: Session;
}

export interface PageContext extends SessionContext {
  tab: Tab;
  /** What the request does, for the rule of each frame that it comes to. */
  intent: Intent;
}

interface ContextByScope {
  client: never;
  browser: Context;
  either: Context & { session?: Session };
  session: SessionContext;
  page: PageContext;
}

/** The pipeline adds the tab's id, and what happened in the tab, to the result of a page command. */
type Returned<C extends AnyCommand> = C["scope"] extends "page" ? Omit<ResultOf<C>, "tab_id"> : ResultOf<C>;

export interface Handler {
  command: AnyCommand;
  run(params: never, context: never): unknown;
}

/** Pairs a command with its work. Sessions, policy, logging, evidence and timing are the pipeline's. */
export function handle<C extends AnyCommand>(
  command: C,
  run: (params: ParamsOf<C>, context: ContextByScope[C["scope"]]) => Returned<C> | Promise<Returned<C>>,
): Handler {
  return { command, run };
}
