import { type AnyCommand, DEFAULT_TIMEOUT_MS } from "#protocol/command.ts";
import type { LogEntry } from "#protocol/commands/system.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { Params, ReplyMessage, RequestMessage, Timing } from "#protocol/messages.ts";
import { didYouMean } from "#protocol/suggest.ts";
import { quote } from "#protocol/text.ts";
import { validate } from "#protocol/validate.ts";
import type { Core } from "../core.ts";
import type { Client } from "../link/clients.ts";
import { permit } from "../policy/profile.ts";
import type { Context, Handler, SessionContext } from "./handler.ts";
import { onTab } from "./on-tab.ts";
import { Progress, Trail } from "./progress.ts";

/** The params that commands have because of their scope. */
interface ScopeParams extends Params {
  session_id?: string;
  tab_id?: number;
  timeout_ms?: number;
}

export type Outcome = ({ result: unknown } | { error: TabreinError }) & { timing: Timing };

/** The one path of every request and every step of a flow: validate, session, queue, policy, handler, log and timing. */
export class Pipeline {
  readonly #core: () => Core;
  readonly #handlers: Map<string, Handler>;

  constructor(core: () => Core, handlers: Handler[]) {
    this.#core = core;
    this.#handlers = new Map(handlers.map((handler) => [handler.command.method, handler]));
  }

  /** Never rejects. Up to the session's queue nothing is awaited, so requests queue in the order that they came in. */
  async answer(
    { id, method, params: raw, timing: wantsTiming, run_id: runId }: RequestMessage,
    client: Client,
  ): Promise<void> {
    const core = this.#core();
    const { timing, ...outcome } = await this.#logged(
      method,
      raw,
      { client: client.name, run_id: runId },
      undefined,
      (handler, params, progress) => {
        client.requests.set(id, progress);
        const context = { core, client, progress, runId };
        if (handler.command.scope === "browser" || params.session_id === undefined)
          return handler.run(params as never, context as never);
        const session = core.sessions.driven(params.session_id, client);
        return session.inTurn(progress, async () => {
          if (client.catchingUp) await untilCaughtUp(client, progress);
          return inSession(handler, params, { ...context, session });
        });
      },
    );
    client.requests.delete(id);
    const frame: ReplyMessage = {
      id,
      ...("error" in outcome ? { error: outcome.error.toWire() } : outcome),
      timing: wantsTiming ? timing : undefined,
    };
    const bytes = this.#handlers.get(method)?.command.bytes;
    client.send(
      frame,
      "error" in outcome ? ["error", "data", "evidence", "screenshot"] : bytes ? ["result", bytes] : undefined,
    );
  }

  /** A step of a flow, which already has its session's turn. Never rejects. */
  step(
    method: string,
    raw: Params,
    context: SessionContext,
    tags: Pick<LogEntry, "flow" | "step_index">,
  ): Promise<Outcome> {
    const { client, runId, session, progress: flow } = context;
    return this.#logged(
      method,
      { ...raw, session_id: session.id },
      { client: client.name, run_id: runId, ...tags },
      flow,
      (handler, params, progress) => {
        progress.trail.clocksStop = true;
        progress.signal.throwIfAborted();
        return inSession(handler, params, { ...context, progress });
      },
    );
  }

  async #logged(
    method: string,
    raw: Params,
    tags: Pick<LogEntry, "client" | "run_id" | "flow" | "step_index">,
    parent: Progress | undefined,
    run: (handler: Handler, params: ScopeParams, progress: Progress) => unknown,
  ): Promise<Outcome> {
    const trail = new Trail();
    const handler = this.#handlers.get(method);
    const entry = method === "system.ping" ? undefined : this.#core().log.begin(handler ? method : "unknown", tags);
    let progress: Progress | undefined;
    let outcome: Outcome;
    try {
      if (!handler)
        throw new TabreinError(
          "unknown_method",
          `there is no method ${quote(method, 60)}`,
          `${didYouMean(method, this.#handlers.keys())}\`tabrein --help\` lists the commands`,
        );
      const params: ScopeParams = validate(handler.command, raw);
      entry?.describe(params);
      progress = new Progress(timeoutOf(handler.command, params), parent, trail);
      outcome = { result: await run(handler, params, progress), timing: timingOf(trail) };
    } catch (error) {
      outcome = { error: TabreinError.from(error, "cdp_failed").withData(trail.data), timing: timingOf(trail) };
    }
    progress?.finish();
    entry?.end(outcome);
    return outcome;
  }
}

async function untilCaughtUp(client: Client, progress: Progress): Promise<void> {
  const { doing } = progress.trail;
  progress.trail.doing = "waiting for this client to read its earlier replies";
  while (client.catchingUp) await progress.race(client.catchingUp.promise);
  progress.trail.doing = doing;
}

function inSession({ command, run }: Handler, params: ScopeParams, context: SessionContext): Promise<unknown> {
  const { session } = context;
  const work = async (inner: Context): Promise<unknown> =>
    inner.progress.race(Promise.resolve(run(params as never, inner as never)));
  permit(session, { name: command.name, effect: command.leastEffect ?? command.effect });
  return command.scope === "page" ? onTab(context, session.tab(params.tab_id), command, params, work) : work(context);
}

/** Time that a command is asked to spend is not taken from its default timeout. */
function timeoutOf(
  command: AnyCommand,
  { timeout_ms: timeout, duration_ms: duration, hold_ms: hold }: ScopeParams,
): number {
  return timeout ?? (command.defaultTimeoutMs ?? DEFAULT_TIMEOUT_MS) + Number(duration ?? hold ?? 0);
}

function timingOf({ startedAt, queueMs, cdpMs, cdpBusyMs, firstCdpAt, lastCdpAt }: Trail): Timing {
  const micros = (ms: number): number => Math.max(0, Math.round(ms * 1000));
  const extensionMs = performance.now() - startedAt - (queueMs ?? 0);
  const cdp = firstCdpAt !== undefined && { cdp_us: micros(cdpMs), cdp_span_us: micros(lastCdpAt - firstCdpAt) };
  return {
    ...(queueMs !== undefined && { queue_us: micros(queueMs) }),
    extension_us: micros(extensionMs),
    extension_non_cdp_us: micros(extensionMs - cdpBusyMs),
    ...cdp,
  };
}
