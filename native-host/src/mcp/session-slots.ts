import { randomUUID } from "node:crypto";
import type { ResultOf } from "#protocol/command.ts";
import type { Stopped } from "#protocol/commands/session.ts";
import type { browsers } from "#protocol/commands/system.ts";
import { hasCode, TabreinError } from "#protocol/errors.ts";
import type { Params } from "#protocol/messages.ts";
import type { Started } from "#protocol/session-schemas.ts";
import { quote } from "#protocol/text.ts";
import { Client, type ClientOptions } from "../client/client.ts";
import type { CallOptions } from "../client/connection.ts";

/** What one agent or sub-agent has in one browser: a session, which is started when it is first needed. */
export class SessionSlot {
  readonly client: Client;
  #session: Promise<Started> | undefined;
  /** The agent has been told that its session is over. */
  #hasEnded = false;

  constructor(client: Client) {
    this.client = client;
  }

  get isUnused(): boolean {
    return this.#session === undefined;
  }

  /** Calls to a session that has ended fail, and say why it ended. Only with `mayRestart` is a new one started. */
  session(start: Params, mayRestart: boolean, options: CallOptions): Promise<Started> {
    if (this.#session && !(this.#hasEnded && mayRestart)) return this.#session;
    return this.#setSession(this.client.call("session.start", start, options));
  }

  /**
   * Starts a session in place of the current one. The current one is stopped only once the new one has started, unless
   * it is attached to the person's tab: then it is stopped first.
   */
  replace(start: Params, options: CallOptions): Promise<Started> {
    const before = this.#session?.catch(() => undefined);
    const next = async (): Promise<unknown> => {
      const old = await before;
      if (old?.mode === "attach") await this.#stop(old);
      const started = await this.client.call("session.start", start, options);
      // The new one must not be lost over the old one, which ends with this server at the latest.
      if (old && old.mode !== "attach") await this.#stop(old).catch(() => {});
      return started;
    };
    return this.#setSession(next());
  }

  async end(): Promise<Partial<Stopped>> {
    const started = await this.#session;
    const stopped = started && (await this.#stop(started));
    this.#session = undefined;
    return { stopped: [], failed: [], ...stopped };
  }

  noteFailure(error: unknown): void {
    const isUnknown = hasCode(error, "not_found") && error.data.reason === "unknown_session";
    if (isUnknown || (hasCode(error, "session_ended", "user_aborted") && error.data.session_id)) this.#hasEnded = true;
  }

  #setSession(starting: Promise<unknown>): Promise<Started> {
    const [before, hadEnded] = [this.#session, this.#hasEnded];
    const session = starting as Promise<Started>;
    [this.#session, this.#hasEnded] = [session, false];
    session.catch(() => {
      if (this.#session === session) [this.#session, this.#hasEnded] = [before, hadEnded];
    });
    return session;
  }

  /** Undefined if the session had ended already. */
  async #stop({ session_id: id }: Started): Promise<Stopped | undefined> {
    const result = (await this.client.call("session.stop", { session_id: id }).catch((error) => {
      if (!hasCode(error, "session_ended", "user_aborted", "not_found")) throw error;
    })) as Stopped | undefined;
    const [failure] = result?.failed ?? [];
    if (failure)
      throw new TabreinError(
        "cdp_failed",
        `the session could not be stopped: ${failure.message}`,
        "the person can close its tabs",
      );
    return result;
  }
}

const newKey = (): string => randomUUID().slice(0, 6);

/** Gives each `session` key a slot in the browser that was chosen for it. */
export class SessionSlots {
  readonly #options: ClientOptions;
  /** Finds the browsers. */
  readonly #discoveryClient: Client;
  readonly #clients = new Map<string, Client>();
  readonly #slots = new Map<string, SessionSlot>();
  readonly #browserOf = new Map<string, Promise<string>>();
  #selected: string | undefined;
  /** For calls that name no session. */
  #latest = newKey();
  /** What `browser_open` gives when it names none. It is the latest until the client has shown that it passes keys on. */
  #next = this.#latest;
  #passesKeys = false;
  #isHandedOut = false;

  constructor(options: ClientOptions) {
    this.#options = { ...options, ownerId: randomUUID() };
    this.#discoveryClient = new Client({ ...options });
  }

  /** A client for commands that need no session. */
  get client(): Client {
    return this.#discoveryClient;
  }

  keyFor(named: string, begins: boolean): string {
    this.#passesKeys ||= named === this.#latest;
    if (this.#passesKeys && this.#isHandedOut) [this.#next, this.#isHandedOut] = [newKey(), false];
    return named || (begins ? this.#next : this.#latest);
  }

  /** Without a handshake, one process serves any number of conversations, and each has to pass its key. */
  noteHandedOut(key: string, isStateless: boolean): void {
    [this.#latest, this.#isHandedOut] = [key, true];
    this.#passesKeys ||= isStateless;
  }

  async browsers(): Promise<ResultOf<typeof browsers>> {
    return (await this.#discoveryClient.callEach("browser.list")).flat() as ResultOf<typeof browsers>;
  }

  async select(wanted: string, key: string, isDefault: boolean): Promise<string> {
    const connected = await this.browsers();
    const found = connected.find(
      ({ browser_instance_id: id, name }) => id === wanted || name.toLowerCase() === wanted.toLowerCase(),
    );
    if (!found)
      throw new TabreinError(
        "no_browser_connected",
        `no browser ${quote(wanted, 64)} can be chosen`,
        `connected: ${connected.map(({ name }) => quote(name)).join(", ") || "none"}`,
      );
    this.#browserOf.set(key, Promise.resolve(found.browser_instance_id));
    if (isDefault) this.#selected = found.browser_instance_id;
    return found.name;
  }

  /** A key stays with its browser, also when that goes away, until another is selected for it. */
  async slot(key: string): Promise<SessionSlot> {
    const choice = this.#browserOf.get(key) ?? this.#defaultBrowser();
    this.#browserOf.set(key, choice);
    const browser = await choice.catch((error) => {
      this.#browserOf.delete(key);
      throw error;
    });
    const client = this.#clients.get(browser) ?? new Client({ ...this.#options, browser });
    this.#clients.set(browser, client);
    const slot = this.#slots.get(`${browser} ${key}`) ?? new SessionSlot(client);
    this.#slots.set(`${browser} ${key}`, slot);
    return slot;
  }

  async #defaultBrowser(): Promise<string> {
    return this.#selected ?? (await this.#discoveryClient.ensureConnected())?.browser_instance_id ?? "";
  }
}
