import { type AnyCommand, DEFAULT_TIMEOUT_MS } from "#protocol/command.ts";
import { TabreinError } from "#protocol/errors.ts";
import { isRecord, type Params, type RequestMessage, type ScriptStep } from "#protocol/messages.ts";
import { isOnSite } from "#protocol/site-rules.ts";
import { didYouMean } from "#protocol/suggest.ts";
import { addTabEvents } from "#protocol/tab-events.ts";
import { quote } from "#protocol/text.ts";
import { validate } from "#protocol/validate.ts";
import { Progress } from "../base/progress.ts";
import { type Outcome, RequestState } from "../base/request-state.ts";
import { commentsFor } from "../features/comments/sending.ts";
import type { RunStep } from "../features/flows/run.ts";
import type { LogTags } from "../features/log/operation-log.ts";
import type { Services } from "../features/services.ts";
import { canSee } from "../policy/session-limits.ts";
import type { Session } from "../sessions/session.ts";
import type { Client, SendToClient } from "./clients.ts";
import { RequestGate } from "./gate-in.ts";
import { GateOut, marksOf } from "./gate-out.ts";
import type { Context, Handler } from "./handler.ts";
import { intentOf, onTab } from "./on-tab.ts";

/** With the params that commands have because of their scope. */
interface ScopeParams extends Params {
  session_id?: string;
  tab_id?: number;
  timeout_ms?: number;
}

/** A request that has been validated. */
interface Call {
  handler: Handler;
  params: ScopeParams;
  context: Context;
  tags: LogTags;
}

/** Where a request comes from. */
interface Origin {
  tags: LogTags;
  /** For a step of a script, which a client runs. */
  step?: ScriptStep;
  /** For a step of another request, such as a flow. */
  parent?: Progress;
  isUnlogged?: boolean;
}

const FAILURE_SCREENSHOT = ["error", "data", "evidence", "screenshot"];

/** The one path of every request and every step of a flow: validate, session, queue, gate in, handler, gate out, log. */
export class Pipeline {
  readonly #services: Services;
  readonly #handlers: Map<string, Handler>;

  constructor(services: Services, handlers: Handler[]) {
    this.#services = services;
    this.#handlers = new Map(handlers.map((handler) => [handler.command.method, handler]));
  }

  /** Never rejects. Up to the session's queue nothing is awaited, so requests queue in the order that they came in. */
  async answer(
    { id, method, params, timing: wantsTiming, run_id, step }: RequestMessage,
    client: Client,
    send: SendToClient,
  ): Promise<void> {
    const tags = { client: client.name, run_id, ...(step && { flow: step.of, step_index: step.index }) };
    const outcome = await this.#run(method, params, client, { tags, step }, (call) => {
      client.requests.set(id, call.context.progress);
      return this.#dispatch(call);
    });
    client.requests.delete(id);
    const timing = wantsTiming ? outcome.timing : undefined;
    const bytes = this.#handlers.get(method)?.command.bytes;
    if ("error" in outcome) send({ id, error: outcome.error.toWire(), timing }, FAILURE_SCREENSHOT);
    else send({ id, result: outcome.result, timing }, bytes === undefined ? undefined : ["result", bytes]);
  }

  /** Never rejects. */
  async #run(
    method: string,
    given: Params,
    client: Client,
    { tags, step, parent, isUnlogged }: Origin,
    work: (call: Call) => unknown,
  ): Promise<Outcome> {
    const services = this.#services;
    const request = new RequestState();
    const gateOut = new GateOut(services.secrets);
    const handler = this.#handlers.get(method);
    const entry =
      handler?.command.unlogged || isUnlogged
        ? undefined
        : services.log.begin(handler ? method : "unknown", tags, request);
    let progress: Progress | undefined;
    let outcome: Outcome;
    try {
      if (!handler)
        throw new TabreinError(
          "unknown_method",
          `there is no method ${quote(method, 60)}`,
          `${didYouMean(method, this.#handlers.keys())}\`tabrein --help\` lists the commands`,
        );
      const { command } = handler;
      const params: ScopeParams = validate(command, given);
      entry?.describe(command, params);
      // A request for the log names a session without running in it.
      if (command.scope !== "browser" || command.verb === "end")
        request.task = services.sessions.live(params.session_id ?? "")?.record;
      request.isStep = (step ?? parent) !== undefined;
      request.onlySite = step?.site ?? parent?.request.onlySite;
      request.passage = parent?.request.passage;
      request.pausesForPerson = parent?.request.pausesForPerson ?? (step !== undefined || command.runsSteps === true);
      request.mayGiveUpEarly = (parent?.request.mayGiveUpEarly ?? true) && params.timeout_ms === undefined;
      progress = new Progress({ parent, request, timeoutMs: timeoutOf(command, params) });
      progress.signal.throwIfAborted();
      const gate = new RequestGate(services, client.name, {
        intent: intentOf(command, params),
        onlySite: request.onlySite,
      });
      const own = await work({ handler, params, tags, context: { services, client, progress, gate } });
      const result = services.comments.all.length > 0 ? await this.#withComments(own, command, request) : own;
      const where = step && isRecord(result) && this.#whereIs(params, request);
      outcome = { result: gateOut.result(command, where ? { ...result, ...where } : result), timing: request.timing };
    } catch (thrown) {
      const error = TabreinError.from(thrown, "cdp_failed").withData(request.errorData);
      outcome = { error: gateOut.error(error), timing: request.timing };
    }
    progress?.finish();
    entry?.end(outcome);
    return outcome;
  }

  /** What the person has sent a session goes with its next reply that an agent reads, and that has a field for it. */
  async #withComments(result: unknown, command: AnyCommand, { task, isStep }: RequestState): Promise<unknown> {
    const session = this.#services.sessions.live(task?.id ?? "");
    if (!session || isStep || !isRecord(result) || !marksOf(command).fields?.has("comments")) return result;
    const { comments, notes } = await commentsFor(session, this.#services);
    const all = { ...result, ...(comments && { comments }) };
    addTabEvents(all, { notes });
    return all;
  }

  /** A script's `page.url()` does not wait, so each step brings the address along, if the script may know it. */
  #whereIs({ session_id: id = "" }: ScopeParams, { onlySite }: RequestState): { tab_url: string } {
    const session = this.#services.sessions.live(id);
    const url = session?.leases.get(session.record.current?.tabId ?? -1)?.tab.url ?? "";
    const isKnown = session && !session.hold.kind && canSee(session.limits, url) && isOnSite(url, onlySite);
    return { tab_url: isKnown ? url : "" };
  }

  #dispatch(call: Call): unknown {
    const { handler, params, context } = call;
    const { client, progress, gate } = context;
    if (handler.command.scope === "browser" || params.session_id === undefined) {
      gate.check({ kind: "browser" });
      return handler.run(params as never, context as never);
    }
    const session = this.#services.sessions.getFor(client, params.session_id);
    client.sessionIds.add(session.id);
    return session.enqueue(progress, async () => {
      if (client.catchingUp) await untilCaughtUp(client, progress);
      return this.#inSession(call, session);
    });
  }

  /** For a request that has its turn in the session's queue. The steps of a flow share the flow's. */
  async #inSession({ handler, params, context: outer, tags }: Call, session: Session): Promise<unknown> {
    const { command } = handler;
    const { client, progress } = outer;
    const context = { ...outer, session, gate: outer.gate.with({ session }) };
    const run = async (inner: Context): Promise<unknown> => handler.run(params as never, inner as never);
    context.gate.check({ kind: "browser" });
    if (command.scope === "page") return onTab(context, session.lease(params.tab_id), command, params, run);
    if (command.scope === "session") await context.gate.pass({ kind: "session" }, progress);
    const runStep: RunStep = ({ method }, stepParams, parent, stepTags) => {
      const origin = { tags: { ...tags, ...stepTags }, parent, isUnlogged: stepTags === undefined };
      return this.#run(method, { ...stepParams, session_id: session.id }, client, origin, (step) =>
        this.#inSession(step, session),
      );
    };
    return progress.race(run(Object.assign(context, { runStep })));
  }
}

async function untilCaughtUp(client: Client, progress: Progress): Promise<void> {
  const { request } = progress;
  const { activity } = request;
  request.activity = "waiting for this client to read its earlier replies";
  while (client.catchingUp) await progress.race(client.catchingUp.promise);
  request.activity = activity;
}

/** Time that a command is asked to spend is not taken from its default timeout. */
function timeoutOf({ defaultTimeoutMs = DEFAULT_TIMEOUT_MS, durationParam }: AnyCommand, params: ScopeParams): number {
  return params.timeout_ms ?? defaultTimeoutMs + (durationParam ? Number(params[durationParam]) : 0);
}
