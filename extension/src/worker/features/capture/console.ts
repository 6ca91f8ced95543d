import type { Protocol } from "devtools-protocol";
import type { ConsoleEntry } from "#protocol/commands/inspecting.ts";
import { clip } from "#protocol/text.ts";
import { bareUrl } from "#protocol/url.ts";
import type { Progress } from "../../base/progress.ts";
import { describeException } from "../../cdp/runtime.ts";
import type { Tab } from "../../cdp/tab.ts";
import { canSee, isUndecided } from "../../policy/session-limits.ts";
import type { Session } from "../../sessions/session.ts";
import { type LeasedTab, tabFeature } from "../tab-feature.ts";
import { EntryBuffer } from "./buffer.ts";

const MAX_TEXT = 4000;
const RECENT_ERRORS = 10;
const HOLDS_KEPT = 100;

function describeValue({ type, subtype, value, description, preview }: Protocol.Runtime.RemoteObject): string {
  if (type !== "object" || !preview || (subtype && subtype !== "array")) return description ?? String(value);
  const parts = preview.properties
    .map(
      (part) => `${subtype ? "" : `${part.name}: `}${part.type === "string" ? JSON.stringify(part.value) : part.value}`,
    )
    .concat(preview.overflow ? "…" : []);
  return subtype ? `[${parts.join(", ")}]` : `{${parts.join(", ")}}`;
}

function lacksPreview({ type, subtype = "array", preview }: Protocol.Runtime.RemoteObject): boolean {
  return type === "object" && subtype === "array" && !preview;
}

function format([first, ...rest]: Protocol.Runtime.RemoteObject[]): string {
  if (!first) return "";
  const fill = (mark: string): string => {
    const next = rest.shift();
    return next === undefined ? mark : mark === "%c" ? "" : describeValue(next);
  };
  return [
    first.type === "string" ? describeValue(first).replace(/%[sdifoOc]/g, fill) : describeValue(first),
    ...rest.map(describeValue),
  ].join(" ");
}

export interface Message extends ConsoleEntry {
  /** How many documents the tab had shown by then. */
  document: number;
}

/** The console of a tab and its frames. */
class ConsoleCapture {
  readonly entries = new EntryBuffer<Message>();
  readonly #tab: Tab;
  readonly #session: Session;
  /** When the person held the tab. What the page logged then is not captured, also when the browser replays it later. */
  readonly #holds: { from: number; to: number }[] = [];
  /** The browser replays a document's messages each time that it is attached to. */
  readonly #seen = new Set<string>();

  #previewing: Promise<void> = Promise.resolve();

  constructor({ session, lease, tab }: LeasedTab) {
    this.#tab = tab;
    this.#session = session;
    // A session that tests a site needs its console from the first page on.
    tab.runtime.isWanted = session.profile === "test-execute" || session.profile === "probe-readonly";
    if (lease.isHeld) this.#holds.push({ from: 0, to: Number.POSITIVE_INFINITY });
    lease.onHeldChange((isHeld) => {
      if (isHeld) this.#holds.push({ from: Date.now(), to: Number.POSITIVE_INFINITY });
      else Object.assign(this.#holds.at(-1) ?? {}, { to: Date.now() });
      this.#holds.splice(0, this.#holds.length - HOLDS_KEPT);
    });
    const { cdp } = tab;
    cdp.on("Runtime.exceptionThrown", ({ exceptionDetails: details, timestamp }) =>
      this.#add(
        timestamp,
        "error",
        "exception",
        `Uncaught ${describeException(details)}`,
        details.stackTrace?.callFrames[0] ?? details,
      ),
    );
    cdp.on("Runtime.consoleAPICalled", ({ type, args, timestamp, stackTrace }, sessionId) => {
      const entry = this.#add(
        timestamp,
        type === "assert" ? "error" : type,
        "console",
        format(args),
        stackTrace?.callFrames[0] ?? {},
      );
      if (entry && args.some(lacksPreview))
        this.#previewing = Promise.all([this.#previewing, this.#preview(entry, args, sessionId)]).then(() => {});
    });
    cdp.on(
      "Log.entryAdded",
      ({ entry }) =>
        entry.url?.endsWith("/favicon.ico") || this.#add(entry.timestamp, entry.level, "browser", entry.text, entry),
    );
  }

  /** Resolves when all that the page has logged so far is in the entries, or after a moment if the page is stuck. */
  async catchUp(progress: Progress): Promise<void> {
    await this.#tab.runtime.enable(progress);
    await progress.withTimeout(500, async (limited) => {
      await this.#tab.cdp.send("Runtime.evaluate", { expression: "0" }, limited);
      await limited.race(this.#previewing);
    });
  }

  /** A message that the browser replays comes without the contents of its objects. */
  async #preview(
    entry: ConsoleEntry,
    args: Protocol.Runtime.RemoteObject[],
    sessionId: string | undefined,
  ): Promise<void> {
    const withPreview = async (arg: Protocol.Runtime.RemoteObject): Promise<Protocol.Runtime.RemoteObject> => {
      if (!lacksPreview(arg)) return arg;
      const call = {
        objectId: arg.objectId,
        functionDeclaration: "function () { return this }",
        generatePreview: true,
      };
      return (
        (await this.#tab.cdp.post("Runtime.callFunctionOn", call, sessionId).catch(() => undefined))?.result ?? arg
      );
    };
    entry.text = clip(format(await Promise.all(args.map(withPreview))), MAX_TEXT);
  }

  async recentErrors(progress: Progress): Promise<string[]> {
    await this.#tab.runtime.enable(progress);
    const errors = this.entries.all.filter(({ level }) => level === "error").slice(-RECENT_ERRORS);
    return errors.map(({ text }) => text);
  }

  /** A page's scripts may come from any site, but one from an undecided site may also run in a frame of that. */
  #isOfSeenPage(scriptUrl: string): boolean {
    const [{ limits }, { url, frames }] = [this.#session, this.#tab];
    const pages = isUndecided(limits, scriptUrl) ? frames.connected.map(({ site }) => site) : [scriptUrl];
    return [url, ...pages].every((each) => canSee(limits, each));
  }

  #add(
    time: number,
    level: string,
    kind: ConsoleEntry["kind"],
    text: string,
    { url = "", lineNumber }: { url?: string; lineNumber?: number },
  ): ConsoleEntry | undefined {
    const wasHeld = this.#holds.some(({ from, to }) => time >= from && time <= to);
    const key = `${time} ${text.slice(0, 80)}`;
    if (wasHeld || this.#seen.has(key) || !this.#isOfSeenPage(url)) return undefined;
    this.#seen.add(key);
    for (const old of this.#seen.values().take(Math.max(0, this.#seen.size - 2000))) this.#seen.delete(old);
    this.entries.add({
      seq: 0,
      document: this.#tab.navigation.documents,
      at: new Date(time).toISOString(),
      level,
      kind,
      text: clip(text, MAX_TEXT),
      url: bareUrl(url),
      line: lineNumber === undefined ? undefined : lineNumber + 1,
    });
    return this.entries.all.at(-1);
  }
}

export const consoleCapture = tabFeature((leased) => new ConsoleCapture(leased));
