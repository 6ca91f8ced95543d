import type { Protocol } from "devtools-protocol";
import type { NetworkEntry } from "#protocol/commands/inspecting.ts";
import { clip } from "#protocol/text.ts";
import { canSee } from "../../policy/session-limits.ts";
import { type LeasedTab, tabFeature } from "../tab-feature.ts";
import { EntryBuffer } from "./buffer.ts";

/** One request and its response. What it sent in its body is never kept. */
export interface Exchange extends NetworkEntry {
  requestId: string;
  sessionId: string | undefined;
  /** In the browser's own clock, in seconds. */
  startedAt: number;
  requestHeaders: Record<string, string>;
  response?: Pick<Protocol.Network.Response, "statusText" | "headers" | "mimeType" | "protocol" | "timing">;
  wasRedirected?: boolean;
}

/** The requests of a tab and its frames. */
class TrafficCapture {
  readonly exchanges = new EntryBuffer<Exchange>();
  readonly #open = new Map<string, Exchange>();
  #count = 0;

  constructor({ session, lease, tab }: LeasedTab) {
    const { cdp } = tab;
    cdp.on(
      "Network.requestWillBeSent",
      ({ requestId, request, type = "Other", timestamp, wallTime, redirectResponse, documentURL }, sessionId) => {
        if (redirectResponse) {
          this.#answer(requestId, redirectResponse, sessionId);
          this.#end(requestId, timestamp, { wasRedirected: true });
        }
        if (
          lease.isHeld ||
          // The browser asks for this by itself.
          (type === "Other" && request.url.endsWith("/favicon.ico")) ||
          !request.url.startsWith("http") ||
          !canSee(session.limits, request.url) ||
          !canSee(session.limits, documentURL)
        )
          return;
        const entry = {
          seq: 0,
          id: String(++this.#count),
          at: new Date(wallTime * 1000).toISOString(),
          method: request.method,
          url: clip(request.url, 4000),
          type: type.toLowerCase(),
        };
        const exchange: Exchange = {
          ...entry,
          state: "pending",
          status: null,
          requestId,
          sessionId,
          startedAt: timestamp,
          requestHeaders: request.headers,
        };
        this.#open.set(requestId, exchange);
        this.#keep(exchange);
      },
    );
    cdp.on("Network.responseReceived", ({ requestId, response }, sessionId) =>
      this.#answer(requestId, response, sessionId),
    );
    cdp.on("Network.loadingFinished", ({ requestId, timestamp, encodedDataLength }, sessionId) =>
      this.#end(requestId, timestamp, { size: Math.round(encodedDataLength), sessionId }),
    );
    cdp.on("Network.loadingFailed", ({ requestId, timestamp, errorText, blockedReason, corsErrorStatus }) =>
      this.#end(requestId, timestamp, {
        state: "failed",
        error: [errorText, blockedReason, corsErrorStatus && `CORS: ${corsErrorStatus.corsError}`]
          .filter(Boolean)
          .join(" "),
      }),
    );
  }

  #answer(
    requestId: string,
    { status, statusText, headers, mimeType, protocol, timing }: Protocol.Network.Response,
    sessionId: string | undefined,
  ): void {
    Object.assign(this.#open.get(requestId) ?? {}, {
      status,
      sessionId,
      response: { statusText, headers, mimeType, protocol, timing },
    });
  }

  #end(requestId: string, timestamp: number, outcome: Partial<Exchange>): void {
    const exchange = this.#open.get(requestId);
    this.#open.delete(requestId);
    if (exchange)
      this.#keep(
        Object.assign(
          exchange,
          { state: "finished", duration_ms: Math.round((timestamp - exchange.startedAt) * 10_000) / 10 },
          outcome,
        ),
      );
  }

  #keep(exchange: Exchange): void {
    const dropped = this.exchanges.add(exchange);
    if (dropped?.state === "pending") this.#open.delete(dropped.requestId);
  }
}

export const trafficCapture = tabFeature((leased) => new TrafficCapture(leased));
