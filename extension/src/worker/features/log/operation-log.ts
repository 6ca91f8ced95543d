import type { AnyCommand } from "#protocol/command.ts";
import { LogEntry } from "#protocol/commands/system.ts";
import { isRecord, type Params } from "#protocol/messages.ts";
import { secrecyOf } from "#protocol/secrecy.ts";
import { clip } from "#protocol/text.ts";
import { inOrderOfEvents, type LogRow, type PersonsFields, type StoredEntry } from "../../../common/log-rows.ts";
import { VERBS } from "../../../common/method-verbs.ts";
import type { Outcome, RequestState, Task } from "../../base/request-state.ts";
import { stateChanged } from "../../base/state-changes.ts";
import { redact } from "../../policy/redact.ts";
import { maskSecrets } from "../../policy/secret-patterns.ts";
import type { Sessions } from "../../sessions/sessions.ts";
import type { TypedSecrets } from "../typed-secrets.ts";
import { endingOf } from "./endings.ts";
import type { LogPages } from "./log-pages.ts";
import { targetInParams, targetInResult } from "./safe-target.ts";
import { type TypedTexts, typedTextsOf } from "./typed-texts.ts";

const MARKS = secrecyOf(LogEntry);

/** For how long Clear can be undone. */
const UNDO_MS = 60_000;

export type Decision =
  | "allow"
  | "deny"
  | "no_answer"
  | "take_over"
  | "pause"
  | "hand_back"
  | "stop"
  | "close_window"
  | "resume"
  | "comments"
  | "remove_rule"
  | "continue"
  | "cancel"
  | "rule"
  | "default_rule"
  | "always"
  | "ask_again"
  | "allow_address"
  | "share"
  | "enable"
  | "disable";

export type LogTags = Pick<LogEntry, "client" | "run_id" | "flow" | "step_index">;

export interface OpenEntry {
  /** Takes what may be logged from params that have been validated. */
  describe(command: AnyCommand, params: Params): void;
  end(outcome: Outcome): void;
}

/** What a decision is about. `detail` is for what agents may not learn from the log, such as a site that is blocked. */
export interface About extends Pick<StoredEntry, "target" | "site" | "level"> {
  client?: string;
  task?: Task & { clientName: string };
  detail?: string;
}

/** What agents have done and the person has decided, across sessions and browser restarts. It never holds what they typed or read. */
export class OperationLog {
  readonly pages: LogPages;
  /** For a while after Clear. */
  undoClear: (() => Promise<void>) | undefined;
  readonly #secrets: TypedSecrets;
  readonly #sessions: Sessions;
  readonly #running = new WeakMap<StoredEntry, () => Partial<LogRow>>();
  /** The words that each task was last named by. */
  readonly #named = new WeakMap<Task, string | undefined>();

  constructor(pages: LogPages, secrets: TypedSecrets, sessions: Sessions) {
    this.pages = pages;
    this.#secrets = secrets;
    this.#sessions = sessions;
    for (const entry of pages.recent.filter(({ status }) => status === "running"))
      this.#update(entry, { status: "failure", error_code: "connection_lost" });
  }

  /** The newest entries, as an agent may get them. */
  get entries(): LogEntry[] {
    return this.pages.recent.map(({ taskId, happenedAt, hasActed, ending, level, names, ...entry }) => entry);
  }

  /** The latest entries, of all sessions or of one, for the person. */
  rows(count: number, task?: Task): LogRow[] {
    const taskId = task && idOf(task);
    const own = (entry: StoredEntry): boolean =>
      task === undefined || (entry.taskId ?? this.#running.get(entry)?.().taskId) === taskId;
    return this.pages.recent
      .filter(own)
      .slice(-count)
      .map(
        (entry): LogRow => ({
          ...entry,
          timing: undefined,
          verb: VERBS.get(entry.method),
          ...this.#running.get(entry)?.(),
        }),
      )
      .sort(inOrderOfEvents);
  }

  addDecision(decision: Decision, { task, detail, client = task?.clientName ?? "", ...about }: About = {}): void {
    const entry = this.#add(`person.${decision}`, { ...about, client, session_id: task?.id, status: "success" });
    Object.assign(entry, { happenedAt: Date.now(), ...this.#naming(task, { detail }) });
  }

  begin(method: string, tags: LogTags, request: RequestState): OpenEntry {
    const startedAt = performance.now();
    const entry = this.#add(method, tags);
    let typed: TypedTexts | undefined;
    const control = (): string | undefined =>
      request.control && (typed?.mask(maskSecrets(request.control, this.#secrets.patterns)) ?? "");
    this.#running.set(entry, () => ({
      ...{ site: request.site, hasActed: request.hasActed, happenedAt: request.actedAt },
      ...{ taskId: request.task && idOf(request.task), names: { control: control() } },
      isWaiting: request.waitsForPerson > 0,
    }));
    return {
      describe: ({ typedParam }, params) => {
        const ids = sessionAndTabOf(params);
        const session = this.#sessions.live(ids.session_id ?? "");
        typed = session && typedTextsOf(session);
        if (typedParam && params[typedParam]) typed?.add(String(params[typedParam]));
        this.#update(entry, { ...ids, target: targetInParams(params, typed?.hasAny === true) });
      },
      end: (outcome) => {
        this.#running.delete(entry);
        Object.assign(entry, {
          ...{ site: request.site, timing: { ...outcome.timing }, ending: endingOf(outcome) },
          ...{ hasActed: request.hasActed || undefined, happenedAt: request.actedAt ?? Date.now() },
          ...this.#naming(request.task, { control: control() }),
        });
        const duration_ms = Math.round((performance.now() - startedAt) * 10) / 10;
        if ("error" in outcome) this.#update(entry, { status: "failure", error_code: outcome.error.code, duration_ms });
        else
          this.#update(entry, {
            status: "success",
            duration_ms,
            ...sessionAndTabOf(outcome.result),
            target: targetInResult(outcome.result, entry.target),
          });
      },
    };
  }

  async clear(): Promise<void> {
    const putBack = await this.pages.clear();
    const forget = (): void => {
      if (this.undoClear === undo) this.undoClear = undefined;
      stateChanged();
    };
    const undo = (): Promise<void> => {
      forget();
      return putBack().then(stateChanged);
    };
    this.undoClear = undo;
    for (const { record } of this.#sessions.all) this.#named.delete(record);
    setTimeout(forget, UNDO_MS);
    stateChanged();
  }

  #naming(task: Task | undefined, { control, detail }: NonNullable<PersonsFields["names"]>): PersonsFields {
    const words = task && this.#named.get(task) !== task.task ? task.task : undefined;
    if (task) this.#named.set(task, task.task);
    const masked = (text: string | undefined): string | undefined =>
      text ? clip(maskSecrets(text, this.#secrets.patterns), 400) : undefined;
    const names = { control: control || undefined, detail: masked(detail), task: masked(words) };
    return { taskId: task && idOf(task), names: Object.values(names).some(Boolean) ? names : undefined };
  }

  #add(method: string, fields: Partial<StoredEntry>): StoredEntry {
    const entry = this.pages.add({ at: new Date().toISOString(), method, status: "running", client: "" });
    this.#update(entry, fields);
    return entry;
  }

  #update(entry: StoredEntry, fields: Partial<StoredEntry>): void {
    Object.assign(entry, redact(fields, MARKS, this.#secrets.patterns));
    this.pages.noteChanged(entry);
    stateChanged();
  }
}

const idOf = ({ id, startedAt }: Task): string => `${startedAt} ${id}`;

function sessionAndTabOf(source: unknown): Pick<LogEntry, "session_id" | "tab_id"> {
  const { session_id: session, tab_id: tab } = isRecord(source) ? source : {};
  return {
    ...(typeof session === "string" && { session_id: session.slice(0, 64) }),
    ...(typeof tab === "number" && { tab_id: tab }),
  };
}
