import { parseDuration } from "#protocol/duration.ts";
import { hasCode, TabreinError } from "#protocol/errors.ts";
import { type EventMessage, type HandshakeResult, type Params, PING } from "#protocol/messages.ts";
import { quote } from "#protocol/text.ts";
import { isOlder, VERSION } from "#protocol/version.ts";
import { BrowserConnection, type Endpoint } from "./browser-connection.ts";
import type { CallOptions, Connection } from "./connection.ts";
import { homeFolder } from "./home.ts";
import { type KnownBrowser, knownBrowsers } from "./records.ts";
import { remoteHint } from "./remote-hint.ts";

export interface ClientOptions {
  /** The agent's name, which the person sees. */
  name: string;
  /** Makes the client the owner of the sessions that it starts. It must be unguessable. */
  ownerId?: string;
  /** A browser's name or id. By default `TABREIN_BROWSER`, or the only browser there is. */
  browser?: string;
  /** By default `TABREIN_HOME`. */
  home?: string;
  onEvent?: (event: EventMessage) => void;
}

const DEFAULT_CONNECT_TIMEOUT = "5s";

/** Finds the browsers and sends each request to the one that it is meant for. It never guesses between several. */
export class Client {
  readonly #options: ClientOptions;
  readonly #browserConnections = new Map<string, BrowserConnection>();
  /** The browser that each session was found in, so that several browsers need not all be asked each time. */
  readonly #bySession = new Map<unknown, BrowserConnection>();
  #chosen: BrowserConnection | undefined;
  /** Requests are sent in the order of the calls, however long it takes to find each one's browser. */
  #routing: Promise<unknown> = Promise.resolve();

  constructor(options: ClientOptions) {
    this.#options = options;
  }

  async call(method: string, params: Params = {}, options: CallOptions = {}): Promise<unknown> {
    const startedAt = performance.now();
    const routed = this.#routing.then(async () => {
      const browserConnection = await this.#connectionForSession(params.session_id);
      return { browserConnection, connection: await browserConnection.connection() };
    });
    this.#routing = routed.catch(() => {});
    const { browserConnection, connection } = await routed;
    try {
      return await connection.request(method, params, withClientTiming(options, startedAt));
    } catch (error) {
      if (hasCode(error, "not_found", "session_ended", "user_aborted")) this.#bySession.delete(params.session_id);
      throw withVersionHint(error, browserConnection.handshakeResult);
    }
  }

  /** Asks every browser that can be reached, or only the one that the client was told to use. */
  async callEach(method: string, params: Params = {}, options: CallOptions = {}): Promise<unknown[]> {
    if (this.#wanted() || process.env.TABREIN_SOCKET) return [await this.call(method, params, options)];
    const connections = await Promise.allSettled(
      this.#browsers().map((browser) => this.#connectionTo(browser).connection()),
    );
    const reached = connections.flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value] : []));
    return Promise.all(reached.map((connection) => connection.request(method, params, options)));
  }

  /** Connects if it has not yet, and returns the result of the handshake. */
  async ensureConnected(): Promise<HandshakeResult | undefined> {
    const browserConnection = await this.#connectionForSession(undefined);
    await browserConnection.connection();
    return browserConnection.handshakeResult;
  }

  /** Closes all connections. The extension then ends the sessions that this client owns. */
  async close(): Promise<void> {
    await Promise.all([...this.#browserConnections.values()].map((browserConnection) => browserConnection.close()));
  }

  #wanted(): string | undefined {
    return this.#options.browser || process.env.TABREIN_BROWSER;
  }

  #browsers(): KnownBrowser[] {
    return knownBrowsers(homeFolder("run", this.#options.home));
  }

  async #connectionForSession(sessionId: unknown): Promise<BrowserConnection> {
    const known = this.#bySession.get(sessionId);
    if (known) return known;
    this.#chosen ??= this.#choose();
    if (this.#chosen) return this.#chosen;
    const browsers = this.#browsers();
    if (typeof sessionId !== "string") throw multipleBrowsersError(browsers, "several browsers are connected");
    const answers = await Promise.all(
      browsers.map(async (browser) => ({
        browser,
        state: await sessionState(this.#connectionTo(browser).connection(), sessionId),
      })),
    );
    const [holder, ...others] =
      ["live", "ended"]
        .map((wanted) => answers.filter(({ state }) => state === wanted))
        .find((found) => found.length > 0) ?? [];
    if (!holder)
      throw multipleBrowsersError(
        browsers,
        `no browser has a session ${quote(sessionId, 64)}, and several are connected`,
      );
    if (others.length > 0)
      throw multipleBrowsersError(
        [holder, ...others].map(({ browser }) => browser),
        `several browsers have a session ${quote(sessionId, 64)}`,
      );
    if (holder.state === "live") this.#bySession.set(sessionId, this.#connectionTo(holder.browser));
    return this.#connectionTo(holder.browser);
  }

  /** The browser for all requests, or `undefined` when there are several and none was named. */
  #choose(): BrowserConnection | undefined {
    const { TABREIN_SOCKET: socket, TABREIN_TOKEN: token } = process.env;
    if (socket) {
      if (!token)
        throw new TabreinError(
          "invalid_params",
          "TABREIN_SOCKET is set, but TABREIN_TOKEN is not",
          "set both, or neither",
        );
      return this.#getOrCreateConnection(socket, "the forwarded browser", () => ({ socket, token }));
    }
    const wanted = this.#wanted();
    const browsers = this.#browsers();
    const [only, another] = wanted
      ? browsers.filter(({ id, name }) => id === wanted || name.toLowerCase() === wanted.toLowerCase())
      : browsers;
    if (only) return another ? undefined : this.#connectionTo(only);
    if (wanted && browsers.length > 0) {
      throw new TabreinError(
        "no_browser_connected",
        `no browser ${quote(wanted, 64)} is connected`,
        `connected: ${listed(browsers)}`,
        summary(browsers),
      );
    }
    throw new TabreinError(
      "no_browser_connected",
      "no browser with Tabrein is running",
      `open your browser (after \`tabrein setup\`, once), or start a separate one with \`tabrein launch\`${remoteHint()}`,
    );
  }

  #connectionTo({ id, name }: KnownBrowser): BrowserConnection {
    return this.#getOrCreateConnection(id, `browser ${quote(name)}`, () =>
      this.#browsers().find((browser) => browser.id === id),
    );
  }

  #getOrCreateConnection(key: string, label: string, locate: () => Endpoint | undefined): BrowserConnection {
    const { name, ownerId, onEvent = (): void => {} } = this.#options;
    const browserConnection =
      this.#browserConnections.get(key) ??
      new BrowserConnection({
        label,
        locate,
        onEvent,
        handshake: { client: name, client_id: ownerId, owns_sessions: ownerId !== undefined },
        connectTimeoutMs: parseDuration(process.env.TABREIN_CONNECT_TIMEOUT || DEFAULT_CONNECT_TIMEOUT),
      });
    this.#browserConnections.set(key, browserConnection);
    return browserConnection;
  }
}

async function sessionState(connection: Promise<Connection>, sessionId: string): Promise<unknown> {
  const answer = await connection.then((open) => open.request(PING, { session_id: sessionId })).catch(() => ({}));
  return (answer as { session?: string }).session;
}

function withClientTiming(options: CallOptions, startedAt: number): CallOptions {
  const { onTiming } = options;
  if (!onTiming) return options;
  const sentAt = performance.now();
  const micros = (ms: number): number => Math.round(ms * 1000);
  return {
    ...options,
    onTiming: (timing) =>
      onTiming({
        connect_us: micros(sentAt - startedAt),
        transport_us: Math.max(
          0,
          micros(performance.now() - sentAt) - (timing.extension_us ?? 0) - (timing.queue_us ?? 0),
        ),
        ...timing,
        total_us: micros(performance.now() - startedAt),
      }),
  };
}

/**
 * If an older extension does not know a method or param, reports the version mismatch instead of a mistake by the
 * agent.
 */
function withVersionHint(error: unknown, handshakeResult: HandshakeResult | undefined): unknown {
  const isUnknownToExtension =
    hasCode(error, "unknown_method") || (hasCode(error, "invalid_params") && error.data.reason === "unknown_param");
  if (!isUnknownToExtension || !handshakeResult || !isOlder(handshakeResult.extension_version, VERSION)) return error;
  return new TabreinError(
    "version_too_old",
    `${error.message}: the extension has version ${handshakeResult.extension_version}, and this program ${VERSION}`,
    "run `tabrein install`, then reload Tabrein at chrome://extensions",
  );
}

function multipleBrowsersError(browsers: KnownBrowser[], message: string): TabreinError {
  return new TabreinError(
    "multiple_browsers_online",
    `${message}: ${listed(browsers)}`,
    "choose one with --browser NAME or TABREIN_BROWSER",
    summary(browsers),
  );
}

function listed(browsers: KnownBrowser[]): string {
  return browsers.map(({ id, name }) => `${quote(name)} (${id})`).join(", ");
}

function summary(browsers: KnownBrowser[]): Params {
  return { browsers: browsers.map(({ id, name }) => ({ id, name })) };
}
