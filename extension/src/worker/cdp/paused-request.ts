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
  /** Once it is released, its server may redirect it within its origin without another judgement. */
  coversRedirects = true;
  readonly #cdp: TabDebugger;
  readonly #event: Protocol.Fetch.RequestPausedEvent;
  readonly #end: (wasSent: boolean) => void;
  #parked: PromiseWithResolvers<void> | undefined;
  #failsOnDetach = false;
  #hasOwnHeaders = false;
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

  async send(): Promise<void> {
    if (this.#isOver) return;
    this.#end(true);
    const headers = this.#hasOwnHeaders ? entriesOf(this.#event.request.headers) : undefined;
    const interceptResponse = this.#hasOwnHeaders && this.type === "Document";
    await this.#call("Fetch.continueRequest", { headers, ...(interceptResponse && { interceptResponse }) });
  }

  /** A page's Referer can be set only once, and is then never cut short. A redirect can bring the usual policy back. */
  async passOn({
    responseStatusCode: responseCode = 0,
    responseHeaders = [],
  }: Protocol.Fetch.RequestPausedEvent): Promise<void> {
    const has = (header: string): boolean => responseHeaders.some(({ name }) => name.toLowerCase() === header);
    if (responseCode < 300 || responseCode > 308 || !has("location") || has("referrer-policy"))
      return void (await this.#call("Fetch.continueRequest", {}));
    const policy = { name: "Referrer-Policy", value: "strict-origin-when-cross-origin" };
    await this.#call("Fetch.fulfillRequest", { responseCode, responseHeaders: [...responseHeaders, policy], body: "" });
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
    if (this.#isOver || this.#parked) return;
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
    again.#setSender(this.header("origin"), this.header("referer"));
    void again.send();
    this.#end(true);
  }

  /** The browser no longer looks after those two in a request that was released, so each further redirect needs its rules. */
  follow(previous: PausedRequest): void {
    const [origin, referer] = [previous.header("origin"), URL.parse(previous.header("referer") ?? "")];
    const [from, to] = [new URL(previous.url), new URL(this.url)];
    const isTainted = from.origin !== to.origin && from.origin !== origin;
    const isDowngrade = referer?.protocol === "https:" && to.protocol === "http:";
    const hasOrigin = origin !== undefined && (this.type !== "Document" || this.method !== "GET");
    this.#setSender(
      hasOrigin ? (isTainted ? "null" : origin) : undefined,
      !referer || isDowngrade ? undefined : referer.origin === to.origin ? referer.href : `${referer.origin}/`,
    );
  }

  #setSender(origin: string | undefined, referer: string = ""): void {
    const { Origin: _, ...others } = this.#event.request.headers;
    this.#event.request.headers = { ...others, ...(origin && { Origin: origin }), Referer: referer };
    this.#hasOwnHeaders = true;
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
    return this.#cdp.insist(method, { requestId: this.#event.requestId, ...params }, this.sessionId).then(
      () => true,
      () => false,
    );
  }
}
