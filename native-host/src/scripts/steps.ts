import { setTimeout as sleep } from "node:timers/promises";
import type { ClientCommand } from "#protocol/client-side.ts";
import { type AnyCommand, DEFAULT_TIMEOUT_MS } from "#protocol/command.ts";
import { formatDuration } from "#protocol/duration.ts";
import { TabreinError } from "#protocol/errors.ts";
import { stepCommand } from "#protocol/flow.ts";
import { LIMITS } from "#protocol/limits.ts";
import type { Params, Timing } from "#protocol/messages.ts";
import type { ActionResult, TabEvents } from "#protocol/schemas.ts";
import { siteOf } from "#protocol/site-rules.ts";
import { addTabEvents, withoutTabEvents } from "#protocol/tab-events.ts";
import { describeElement, type Target } from "#protocol/target.ts";
import { clip } from "#protocol/text.ts";
import type { PerformOptions } from "../client/confine.ts";
import { moveDownload } from "../client/output-files.ts";
import type { Match } from "./locators.ts";

/** Runs a command with its client params. */
export type RunStep = (command: ClientCommand, params: Params, options: PerformOptions) => Promise<unknown>;

export interface StepSettings {
  runStep: RunStep;
  options: PerformOptions;
  sessionId: string;
  /** What the operation log calls the script. */
  name: string;
  timeoutMs: number;
  workspace(): string;
  /** For a recipe. */
  site?: string;
}

/** The commands without a tab that a recipe may use. The others could tell it of other sites. */
const OF_SESSION = ["do", "fill-form", "wait-ms"];

/** Sends a script's steps as ordinary commands, within its limits, and keeps what the reply has to say of them. */
export class Steps {
  count = 0;
  /** The line that is being run. */
  line: number | undefined;
  url: string;
  /** The actions and navigations, each as a line for an error. */
  readonly done: string[] = [];
  readonly events: TabEvents = {};
  /** Those that the tab was on after a step. */
  readonly sites = new Set<string>();
  /** A command that it has used, and that a recipe could not. */
  notForRecipes: string | undefined;
  /** A step has taken lines of the page for shown, which the agent may never have got. */
  hasLooked = false;
  /** By the ref that `all()` gave. */
  readonly matches = new Map<string, Match>();
  readonly newRefs = new Map<string, string>();
  /** From `waitForEvent`, and then from the next click. */
  download: "expected" | { path: string } | undefined;
  /** The same. That click is made when the files are set. */
  chooser: "expected" | { target: unknown } | undefined;
  /** While it is set, dialogs are accepted. */
  dialogAnswer: { once: boolean; text?: string } | undefined;
  /** From `focus()`, until the next action. */
  keyTarget: Target | undefined;
  defaultTimeoutMs: number | undefined;
  /** Where the script has moved the mouse since the last action of a locator, and pressed its button. */
  readonly mouse: { at?: object; downAt?: object } = {};
  /** It has passed a limit, or the person has said no. It cannot catch that. */
  ending: TabreinError | undefined;
  readonly #settings: StepSettings;
  #deadline: number;

  constructor(settings: StepSettings, url: string) {
    this.#settings = settings;
    this.#deadline = performance.now() + settings.timeoutMs;
    this.url = url;
  }

  async send(name: string, given: Params): Promise<Params> {
    const { runStep, options, sessionId, name: of, site, workspace } = this.#settings;
    const command = stepCommand(name) as AnyCommand;
    this.#admit(command);
    const params = {
      ...(this.dialogAnswer && "dialog" in command.params && { dialog: "accept", dialog_text: this.dialogAnswer.text }),
      ...(this.defaultTimeoutMs && { timeout_ms: Math.ceil(this.defaultTimeoutMs) }),
      ...JSON.parse(JSON.stringify(given)),
      session_id: sessionId,
      workspace: command.files?.reads && workspace(),
    };
    const wantedMs = Number(params.timeout_ms ?? command.defaultTimeoutMs ?? DEFAULT_TIMEOUT_MS);
    if (wantedMs > this.#remainingMs && !command.stopsFlowClock)
      params.timeout_ms = Math.max(1, Math.ceil(this.#remainingMs));
    if (params.target && "page_update" in command.params) this.mouse.at = undefined;
    this.hasLooked ||= /^(?:snapshot|find)$/.test(name) || params.page_update === "delta" || params.view !== undefined;
    const onTiming = ({ person_us: us = 0 }: Timing): void => {
      this.#deadline += us / 1000;
    };
    try {
      const step = { of, index: this.count + 1, site };
      const { tab_url: url, ...result } = (await runStep(command, params, {
        ...options,
        step,
        onTiming,
      })) as Params;
      this.#noteDone(command, result, url);
      this.ending ??= command.stepError?.(result);
      // Frames of other sites have a share in those, and the reply has them.
      return site === undefined ? result : withoutTabEvents(result);
    } catch (error) {
      if (error instanceof TabreinError) this.#noteEvents(error.data);
      // A `do` may have got halfway.
      if (error instanceof TabreinError && Array.isArray(error.data.done) && error.data.done.length > 0)
        this.done.push(`${this.#place} ${name} ${error.data.done.join(", ")}`.trim());
      if (error instanceof TabreinError && this.#remainingMs <= 0) this.#end(this.#timedOut(`: ${error.message}`));
      throw error;
    }
  }

  get downloadPath(): string {
    if (typeof this.download === "object") return this.download.path;
    throw new TabreinError(
      "script_error",
      "no click has begun a download",
      'call page.waitForEvent("download") before the click, and await it afterwards',
    );
  }

  moveDownload(to: string): void {
    const { confinement } = this.#settings.options;
    const check = (path: string): string => confinement?.output(path, { param: "out", format: "download" }) ?? path;
    this.download = { path: moveDownload(this.downloadPath, check(to), check) };
  }

  async sleep(ms: number): Promise<void> {
    await sleep(Math.max(0, Math.min(ms, this.#remainingMs + 1)), undefined, {
      signal: this.#settings.options.signal,
    }).catch(() => {});
    this.checkTime();
  }

  checkTime(): void {
    if (this.#settings.options.signal?.aborted)
      this.#end(new TabreinError("cancelled", "the script was cancelled", "run only what is left"));
    if (this.#remainingMs <= 0) this.#end(this.#timedOut(""));
  }

  get #remainingMs(): number {
    return this.#deadline - performance.now();
  }

  #admit({ name, scope, effect }: AnyCommand): void {
    this.checkTime();
    if (this.count >= LIMITS.scriptSteps)
      this.#end(
        new TabreinError("limit_exceeded", `a script has at most ${LIMITS.scriptSteps} steps`, "run it in parts"),
      );
    const isOfPage = scope === "page" || OF_SESSION.includes(name);
    if (!isOfPage || effect === "script") this.notForRecipes ??= name;
    if (!isOfPage && this.#settings.site !== undefined)
      this.#end(
        new TabreinError("permission_denied", `a recipe cannot use ${name}`, "do that with a command of your own", {
          reason: "outside_recipe",
        }),
      );
  }

  #noteDone({ name, effect }: AnyCommand, result: Params, url: unknown): void {
    this.count++;
    if (typeof url === "string") this.url = url;
    const site = siteOf(this.url);
    if (site) this.sites.add(site);
    this.#noteEvents(name === "download" ? { ...result, downloads: undefined } : result);
    if (/^(?:observe|inspect)$/.test(effect) && !("used_target" in result)) return;
    const { used_target: used } = result as Partial<ActionResult>;
    const what = Array.isArray(result.done)
      ? result.done.join(", ")
      : used
        ? describeElement({ ...used, ref: "", name: clip(used.name, 40) })
        : effect === "navigate" && clip(this.url, 200);
    if (name !== "table" && name !== "read") this.done.push([this.#place, name, what].filter(Boolean).join(" "));
    this.keyTarget = undefined;
  }

  #noteEvents(events: TabEvents): void {
    if (events.dialogs && this.dialogAnswer?.once) this.dialogAnswer = undefined;
    addTabEvents(this.events, { ...events, notes: events.notes?.map((note) => `${this.#place} ${note}`.trim()) });
  }

  get #place(): string {
    return this.line === undefined ? "" : `line ${this.line}:`;
  }

  #timedOut(more: string): TabreinError {
    const message = `the script's time of ${formatDuration(this.#settings.timeoutMs)} ran out${more}`;
    return new TabreinError("timeout", message, "run what is left, with a longer --timeout", {
      reason: "script_timeout",
    });
  }

  #end(error: TabreinError): never {
    this.ending ??= error;
    throw error;
  }
}
