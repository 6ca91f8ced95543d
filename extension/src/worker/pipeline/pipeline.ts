import { type AnyCommand, DEFAULT_TIMEOUT_MS } from "../../protocol/command.ts";
import { TabreinError } from "../../protocol/errors.ts";
import type { Params, ReplyFrame, RequestFrame, Timing } from "../../protocol/frames.ts";
import { didYouMean } from "../../protocol/suggest.ts";
import { quote } from "../../protocol/text.ts";
import { validate } from "../../protocol/validate.ts";
import type { Core } from "../core.ts";
import type { Client } from "../link/clients.ts";
import { permit } from "../policy/profile.ts";
import type { Context, Handler } from "./handler.ts";
import { onTab } from "./on-tab.ts";
import { Progress, type Trail } from "./progress.ts";

/** The params that commands have because of their scope. */
interface ScopeParams extends Params {
  session_id?: string;
  tab_id?: number;
  timeout_ms?: number;
}

/** The one path of every request: validate, session, queue, policy, handler, log and timing. */
export class Pipeline {
  readonly #core: () => Core;
  readonly #handlers: Map<string, Handler>;

  constructor(core: () => Core, handlers: Handler[]) {
    this.#core = core;
    this.#handlers = new Map(handlers.map((handler) => [handler.command.method, handler]));
  }

  /** Never rejects. Up to the session's queue nothing is awaited, so requests queue in the order that they came in. */
  async answer(
    { id, method, params: raw, timing: wantsTiming, run_id: runId }: RequestFrame,
    client: Client,
  ): Promise<void> {
    const handler = this.#handlers.get(method);
    const entry =
      method === "system.ping" ? undefined : this.#core().log.begin(handler ? method : "unknown", client.name, runId);
    let progress: Progress | undefined;
    let outcome: { result: unknown } | { error: TabreinError };
    try {
      if (!handler) throw this.#unknown(method);
      const params: ScopeParams = validate(handler.command, raw);
      entry?.describe(params);
      progress = new Progress(timeoutOf(handler.command, params));
      client.requests.set(id, progress);
      outcome = { result: await this.#run(handler, params, { core: this.#core(), client, progress }) };
    } catch (error) {
      outcome = { error: TabreinError.from(error, "cdp_failed") };
    }
    progress?.finish();
    client.requests.delete(id);
    const timing = progress && timingOf(progress.trail);
    const frame: ReplyFrame = {
      id,
      ...("error" in outcome ? { error: outcome.error.toWire() } : outcome),
      timing: wantsTiming ? timing : undefined,
    };
    const bytes = handler?.command.bytes;
    client.send(
      frame,
      "error" in outcome ? ["error", "data", "evidence", "screenshot"] : bytes ? ["result", bytes] : undefined,
    );
    entry?.end(outcome);
  }

  async #run({ command, run }: Handler, params: ScopeParams, context: Context): Promise<unknown> {
    const work = (inner: Context): Promise<unknown> =>
      inner.progress.race(Promise.resolve(run(params as never, inner as never)));
    if (command.scope === "browser" || params.session_id === undefined) return run(params as never, context as never);
    const session = context.core.sessions.driven(params.session_id, context.client);
    const inSession = { ...context, session };
    return session.inTurn(context.progress, () => {
      permit(session, { name: command.name, effect: command.leastEffect ?? command.effect });
      return command.scope === "page"
        ? onTab(inSession, session.tab(params.tab_id), command, params, work)
        : work(inSession);
    });
  }

  #unknown(method: string): TabreinError {
    return new TabreinError(
      "unknown_method",
      `there is no method ${quote(method, 60)}`,
      `${didYouMean(method, this.#handlers.keys())}\`tabrein --help\` lists the commands`,
    );
  }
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
