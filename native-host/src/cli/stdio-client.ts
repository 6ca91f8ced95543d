import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { TabreinError } from "#protocol/errors.ts";
import {
  CANCEL,
  HANDSHAKE,
  type RequestId,
  type RequestMessage,
  type ServerMessage,
  type Timing,
} from "#protocol/messages.ts";
import { printable } from "#protocol/text.ts";
import { Client } from "../client/client.ts";
import { JsonLines } from "../client/framing.ts";
import { inputLines } from "../client/input-lines.ts";
import { asRequest, idOf, MESSAGE_HINT } from "../relay/request-shape.ts";
import type { GlobalFlags } from "./terminal.ts";

/** Once stdin is closed, requests in flight are cancelled when no answer has come for this long. */
const DRAIN_MS = 3000;

interface InFlightRequest {
  abort: AbortController;
  answered: Promise<void>;
}

/** `tabrein client`: the wire on stdin and stdout, with discovery, handshake and reconnection taken care of. */
export async function runStdioClient(name: string | undefined, flags: GlobalFlags): Promise<void> {
  const framing = new JsonLines();
  const write = (message: ServerMessage): void => void process.stdout.write(printable(framing.encode(message)));
  const client = new Client({
    name: name || process.env.TABREIN_AGENT || "tabrein client",
    ownerId: randomUUID(),
    browser: flags.browser,
    onEvent: write,
  });
  const inFlight = new Map<RequestId, InFlightRequest>();

  function receive(line: Buffer): void {
    let id: RequestId | null = null;
    try {
      const value = framing.decode(line);
      id = idOf(value);
      const request = asRequest(value);
      if (inFlight.has(request.id))
        throw new TabreinError(
          "protocol_error",
          "a request with this id is still in flight",
          "give each request its own id",
        );
      const abort = new AbortController();
      inFlight.set(request.id, { abort, answered: answer(request, abort.signal) });
    } catch (error) {
      write({
        id,
        error: (error instanceof TabreinError
          ? error
          : new TabreinError("protocol_error", "a line is not valid JSON", MESSAGE_HINT)
        ).toWire(),
      });
    }
  }

  async function answer(request: RequestMessage, signal: AbortSignal): Promise<void> {
    let timing: Timing | undefined;
    const onTiming = (measured: Timing): void => {
      timing = measured;
    };
    const outcome = await send(request, signal, request.timing || flags.timing ? onTiming : undefined).then(
      (result) => ({ result }),
      (error) => ({ error: TabreinError.from(error, "protocol_error").toWire() }),
    );
    inFlight.delete(request.id);
    write({ id: request.id, ...outcome, timing });
  }

  async function send(
    { method, params, run_id: runId }: RequestMessage,
    signal: AbortSignal,
    onTiming?: (timing: Timing) => void,
  ): Promise<unknown> {
    if (method === HANDSHAKE) return client.ensureConnected();
    // The ids on stdin are not the ones on the socket.
    const cancelled = method === CANCEL ? idOf({ id: params.rpc_id }) : null;
    if (cancelled === null) return client.call(method, params, { signal, onTiming, runId: runId ?? flags.runId });
    inFlight.get(cancelled)?.abort.abort();
    return { cancelled: inFlight.has(cancelled) };
  }

  for await (const line of inputLines(process.stdin))
    if (Buffer.isBuffer(line)) receive(line);
    else write({ id: line.id, error: line.error.toWire() });
  while (inFlight.size > 0) {
    const answers = [...inFlight.values()].map(({ answered }) => answered);
    const stalled = await Promise.race([...answers, sleep(DRAIN_MS, true, { ref: false })]);
    if (stalled) for (const { abort } of inFlight.values()) abort.abort();
  }
  await client.close();
}
