import { appendFileSync, mkdirSync, renameSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { PING, type RequestMessage } from "#protocol/messages.ts";

const ROTATE_BYTES = 2 * 1024 * 1024;
const FLUSH_MS = 200;

/** One line of the host's log. It has nothing of a request's params but the session, and nothing of its result. */
export interface LoggedRequest {
  at: string;
  client: string;
  method: string;
  session_id?: string;
  run_id?: string;
  /** `ok`, an error's code, or `abandoned` when the client left first. */
  status: string;
  duration_ms: number;
}

const name = (value: unknown): string | undefined =>
  typeof value === "string" && /^[\p{L}\p{N}_.-]{1,64}$/u.test(value) ? value : undefined;

/** The host's log of requests, as JSON lines. A full file becomes `<name>.1`, in place of the one before. */
export class RequestLog {
  readonly #path: string;
  #lines: string[] = [];

  constructor(path: string) {
    this.#path = path;
    process.on("exit", () => this.#flush());
  }

  /** Gives the function that logs the request once its outcome is known. */
  begin(client: string, { method, params, run_id: runId }: RequestMessage): (status: string) => void {
    const startedAt = performance.now();
    const request = {
      client,
      method: name(method) ?? "unknown",
      session_id: name(params.session_id),
      run_id: name(runId),
    };
    return (status) => {
      if (method === PING) return;
      const duration = Math.round((performance.now() - startedAt) * 10) / 10;
      // An unknown method name could be any text that the agent had, so it is not logged.
      if (status === "unknown_method") request.method = "unknown";
      const entry: LoggedRequest = { at: new Date().toISOString(), ...request, status, duration_ms: duration };
      if (this.#lines.push(`${JSON.stringify(entry)}\n`) === 1) setTimeout(() => this.#flush(), FLUSH_MS);
    };
  }

  #flush(): void {
    const text = this.#lines.join("");
    this.#lines = [];
    if (text === "") return;
    try {
      mkdirSync(dirname(this.#path), { recursive: true });
      if ((statSync(this.#path, { throwIfNoEntry: false })?.size ?? 0) > ROTATE_BYTES)
        renameSync(this.#path, `${this.#path}.1`);
      appendFileSync(this.#path, text);
    } catch {
      // A full disk is no reason to stop relaying.
    }
  }
}
