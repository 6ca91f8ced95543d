import type { Protocol } from "devtools-protocol";
import type { TabDebugger } from "./debugger.ts";

/** A released request that has not come back by then never will. */
const RESUME_MS = 10_000;

const entriesOf = (headers: Record<string, string>): Protocol.Fetch.HeaderEntry[] =>
  Object.entries(headers).map(([name, value]) => ({ name, value }));

/**
 * A request that the browser has paused. It would be sent if the debugger were detached, so one that has to wait is
 * parked: sent to a port that the browser refuses, and paused again as it fails. To release it, that failure is answered
 * with a redirect to its own address. Whatever else happens, it fails.
 */
export class PausedRequest {
  readonly at = Date.now();
  readonly url: string;
  readonly method: string;
  readonly type: Protocol.Network.ResourceType;
  readonly frameId: string;
  /** Missing for a worker's request, and for one of a page that is being left. */
  readonly networkId: string | undefined;
  readonly sessionId: string | undefined;
  /** Whether it was sent in the end. */
  readonly outcome: Promise<boolean>;
  /** The debugger was detached just before it was parked, or just after it was released. `outcome` is then false. */
  mayHaveLeft = false;
  readonly #cdp: TabDebugger;
  readonly #event: Protocol.Fetch.RequestPausedEvent;
  readonly #end: (wasSent: boolean) => void;
  #parked: PromiseWithResolvers<void> | undefined;
  #failsOnDetach = false;
  #isOver = false;

  constructor(
    cdp: TabDebugger,
    event: Protocol.Fetch.RequestPausedEvent,
    sessionId: string | undefined,
    onEnd: () => void,
  ) {
    const { promise, resolve } = Promise.withResolvers<boolean>();
    this.url = event.request.url;
    this.method = event.request.method;
    this.type = event.resourceType;
    this.frameId = event.frameId;
    this.networkId = event.networkId;
    this.sessionId = sessionId;
    this.outcome = promise;
    this.#cdp = cdp;
    this.#event = event;
    this.#end = (wasSent): void => {
      this.#isOver = true;
      resolve(wasSent);
      onEnd();
    };
  }

  get isParked(): boolean {
    return this.#parked !== undefined;
  }

  /** By its name in lower case. */
  header(name: string): string | undefined {
    return Object.entries(this.#event.request.headers).find(([each]) => each.toLowerCase() === name)?.[1];
  }

  /** The browser leaves out a part that is a file on disk or a stream. */
  get body(): (Uint8Array<ArrayBuffer> | undefined)[] {
    const { hasPostData, postDataEntries = hasPostData ? [{}] : [] } = this.#event.request;
    return postDataEntries.map(({ bytes }: { bytes?: string }) =>
      bytes === undefined ? undefined : Uint8Array.fromBase64(bytes),
    );
  }

  async send(headers?: Record<string, string>): Promise<void> {
    if (this.#isOver) return;
    this.#end(true);
    await this.#call("Fetch.continueRequest", { headers: headers && entriesOf(headers) });
  }

  /** With `Aborted`, a form's page stays in place. */
  async fail(errorReason: "Aborted" | "BlockedByClient" | "Failed"): Promise<void> {
    if (this.#isOver) return;
    this.#end(false);
    await this.#call("Fetch.failRequest", { errorReason });
  }

  /** For when the debugger is about to be detached, or has been without our knowing yet. */
  async failInTime(): Promise<void> {
    if (this.#isOver) return;
    this.#end(false);
    this.mayHaveLeft = !(await this.#call("Fetch.failRequest", { errorReason: "Aborted" }));
  }

  /** In the server's place, and to a page of any origin. `body` is in base64. */
  async answer({ status, type, body }: { status: number; type: string; body: string }): Promise<void> {
    if (this.#isOver) return;
    this.#end(false);
    const responseHeaders = entriesOf({
      ...this.#openToPage,
      "Access-Control-Allow-Methods": this.header("access-control-request-method") ?? this.method,
      "Access-Control-Allow-Headers": this.header("access-control-request-headers") ?? "*",
      "Access-Control-Max-Age": "0",
      "Content-Type": type,
      "Cache-Control": "no-store",
    });
    // The browser knows a phrase for only some statuses, and refuses the others without one.
    await this.#call("Fetch.fulfillRequest", { responseCode: status, responsePhrase: "Mocked", responseHeaders, body });
  }

  park(): void {
    if (this.#isOver) return;
    this.#parked = Promise.withResolvers();
    // With another scheme or host, the request would lose its SameSite cookies.
    const { protocol, hostname } = new URL(this.url);
    void this.#call("Fetch.continueRequest", { url: `${protocol}//${hostname}:0/`, interceptResponse: true });
  }

  onParked(): void {
    this.#failsOnDetach = true;
    this.#parked?.resolve();
  }

  onDetached(): void {
    this.mayHaveLeft = !this.#failsOnDetach;
    void this.fail("Aborted");
  }

  /** It fails if the page does not follow redirects, or its body cannot be read twice. */
  async release(): Promise<void> {
    const timer = setTimeout(() => this.fail("Aborted"), RESUME_MS);
    void this.outcome.then(() => clearTimeout(timer));
    await this.#parked?.promise;
    if (this.#isOver) return;
    this.#failsOnDetach = false;
    const responseHeaders = entriesOf({
      ...this.#openToPage,
      Location: this.url + (this.#event.request.urlFragment ?? ""),
    });
    // Without a body, the browser would keep the failure.
    if (!(await this.#call("Fetch.fulfillRequest", { responseCode: 307, responseHeaders, body: "" }))) this.#end(false);
  }

  /** The redirect has brought it back, without the two headers by which servers recognise their own pages. */
  resumeAs(again: PausedRequest): void {
    const own = Object.entries(this.#event.request.headers).filter(([name]) => /^(?:Origin|Referer)$/.test(name));
    void again.send({ ...again.#event.request.headers, ...Object.fromEntries(own) });
    this.#end(true);
  }

  get #openToPage(): Record<string, string> {
    return {
      "Access-Control-Allow-Origin": this.header("origin") ?? "*",
      "Access-Control-Allow-Credentials": "true",
      "Cross-Origin-Resource-Policy": "cross-origin",
    };
  }

  /** A call fails when the page has given the request up. */
  #call(
    method: "Fetch.continueRequest" | "Fetch.failRequest" | "Fetch.fulfillRequest",
    params: object,
  ): Promise<boolean> {
    return this.#cdp.post(method, { requestId: this.#event.requestId, ...params }, this.sessionId).then(
      () => true,
      () => false,
    );
  }
}
