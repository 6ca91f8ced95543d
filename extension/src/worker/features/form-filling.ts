import type { AnyCommand, ParamsOf, ResultOf } from "#protocol/command.ts";
import {
  check,
  type FieldVerdict,
  type FormField,
  fill,
  type fillForm,
  select,
  uncheck,
} from "#protocol/commands/forms.ts";
import type { Control } from "#protocol/commands/get.ts";
import { click } from "#protocol/commands/pointer.ts";
import { hasCode, TabreinError } from "#protocol/errors.ts";
import type { Params } from "#protocol/messages.ts";
import type { ActionResult, TabEvents } from "#protocol/schemas.ts";
import { addTabEvents } from "#protocol/tab-events.ts";
import { describeTarget, type Target } from "#protocol/target.ts";
import { escapeRegExp, plural, quote } from "#protocol/text.ts";
import { MASK } from "../../common/page-api.ts";
import { compareValues } from "../../common/same-value.ts";
import type { Progress } from "../base/progress.ts";
import type { RunStep } from "./flows/run.ts";
import { Steps } from "./steps.ts";

type FormParams = ParamsOf<typeof fillForm>;

/** A field that has been given its value. */
interface SetField {
  verdict: FieldVerdict;
  /** The ways to find it again, the surest first. */
  targets: Target[];
  control: Control;
  /** For a list: what was chosen. */
  labels: string[] | undefined;
}

/** After these the form can go on. Any other error is about the request as a whole. */
const isAboutField = (error: unknown): error is TabreinError =>
  hasCode(error, "value_rejected", "not_found", "timeout", "invalid_params", "ambiguous_target", "stale_ref");

const TICKS: Record<string, boolean> = { true: true, yes: true, on: true, false: false, no: false, off: false };

/** One `fill-form`, in which each field is a step. */
export class FormFilling {
  readonly #params: FormParams;
  readonly #steps: Steps;
  readonly #progress: Progress;
  readonly #events: TabEvents = {};
  readonly #verdicts: FieldVerdict[];
  readonly #actions: ActionResult[] = [];
  /** What the page script has said of secret values that are lost. */
  readonly #losses: string[] = [];
  #firstError: TabreinError | undefined;

  constructor(params: FormParams, runStep: RunStep, progress: Progress) {
    this.#params = params;
    this.#steps = new Steps(params.tab_id, runStep, progress, (events) => this.#note(events));
    this.#progress = progress;
    this.#verdicts = this.#params.fields.map(({ target }) => ({ field: describeTarget(target), verified: "skipped" }));
    // The request may be ended from outside at any moment.
    progress.request.errorData = Object.assign(this.#events, { fields: this.#verdicts });
  }

  async run(): Promise<ResultOf<typeof fillForm>> {
    const { submit, page_update } = this.#params;
    const set = await this.#setAll();
    for (const field of set) await this.#readBack(field);
    if (this.#firstError) throw this.#failure(this.#firstError);
    const sent = submit && (await this.#submit({ target: submit, page_update }));
    const isConfirmed = this.#verdicts.every(({ verified }) => verified === "confirmed");
    const { tab_id, document_version, document_change_known } = sent ?? (this.#actions.at(-1) as ActionResult);
    return {
      ...{ tab_id, document_version, document_change_known, used_target: sent?.used_target ?? null },
      document_changed: [...this.#actions, sent].some((action) => action?.document_changed),
      navigated_to: [...this.#actions, sent].findLast((action) => action?.navigated_to)?.navigated_to,
      snapshot_delta: sent || page_update !== "delta" ? sent?.snapshot_delta : await this.#steps.news(),
      verified: isConfirmed ? "confirmed" : "unverified",
      ...this.#events,
      fields: this.#verdicts,
    };
  }

  /** A value that is refused does not end it, but a missing field does: the later ones may belong to another page. */
  async #setAll(): Promise<SetField[]> {
    const set = new Map<string, SetField>();
    for (const [index, field] of this.#params.fields.entries()) {
      const verdict = this.#verdicts[index] as FieldVerdict;
      const before = await this.#controlAt(field.target).catch((error) => this.#reject(verdict, error));
      if (!before) break;
      const earlier = set.get(before.ref)?.verdict.field ?? verdict.field;
      if (earlier !== verdict.field) {
        this.#reject(
          verdict,
          new TabreinError("ambiguous_target", `it is the same control as ${earlier}`, "name each field in full"),
        );
        continue;
      }
      const done = await this.#set(field, before, verdict).catch((error) => this.#reject(verdict, error));
      // Of two values for one control, the later one is meant to stay.
      if (done) set.set(before.ref, done);
    }
    return [...set.values()];
  }

  async #set(
    { target, value, secret }: FormField,
    { kind, ref, labels }: Control,
    verdict: FieldVerdict,
  ): Promise<SetField | undefined> {
    const text = [value].flat().join(", ");
    const type = (): Promise<ResultOf<typeof fill>> => this.#act(fill, { target, value: text, secret });
    const choose = (): Promise<ResultOf<typeof select>> =>
      this.#act(select, { target, values: [value].flat().map(String) });
    // A field with suggestions may take any text. If it does not, it loses that, and the read-back says so.
    const chooseOrType = (): Promise<ActionResult> =>
      choose().catch((error) => (hasCode(error, "not_found") ? type() : Promise.reject(error)));
    const tick = Object.hasOwn(TICKS, text.toLowerCase()) ? TICKS[text.toLowerCase()] : undefined;
    if (kind === "file") throw new TabreinError("invalid_params", "it takes a file", "use `upload`");
    if (kind === "tick" && tick === undefined)
      throw new TabreinError(
        "invalid_params",
        `it is a box, and cannot be ${quote(text, 40)}`,
        "give it true or false",
      );
    const ways = {
      // Only typing shows that a plain field has suggestions.
      text: async () => {
        const { notes } = this.#events;
        const typed = await type();
        if (secret || !typed.suggestions?.some(({ name }) => name.toLowerCase() === text.toLowerCase())) return typed;
        this.#events.notes = notes;
        return chooseOrType();
      },
      list: choose,
      "list or text": text && !secret ? chooseOrType : type,
      tick: () => this.#act(tick ? check : uncheck, { target }),
      // Only the whole name counts, as it does for an option.
      radios: () =>
        this.#act(check, {
          target: { role: "radio", name: `^${escapeRegExp(text.trim())}$`, regexp: "i", within: ref },
        }),
    };
    const result: ActionResult & { value?: string; selected_labels?: string[] } = await ways[kind]();
    this.#actions.push(result);
    const chosen = result.selected_labels?.join(", ");
    Object.assign(verdict, {
      verified: result.verified ?? "unverified",
      label: fullLabel(target, labels),
      holds: result.value ?? (chosen && lettersOf(chosen) !== lettersOf(text) ? chosen : undefined),
    });
    const { used_target: used } = result;
    const own = kind === "radios" && used ? [{ ref: used.ref }] : [{ ref }, ...(target.ref ? [] : [target])];
    // A page may draw the control again in a way that no ref outlives. It is only read, so its name will do if no other has it.
    const targets = [...own, ...(used?.name ? [{ role: used.role, name: used.name, exact: true }] : [])];
    const control = await this.#findAgain(targets, verdict);
    return control && { verdict, targets, control, labels: result.selected_labels };
  }

  /** Setting one field may have reset another, or drawn the form again without it. */
  async #readBack({ verdict, targets, control: { holds: held, kind }, labels }: SetField): Promise<void> {
    const now = (await this.#findAgain(targets, verdict))?.holds;
    const hint = "a later field may have reset it, so give that one first";
    // Two secrets look alike here, so only the page's own read-back can tell.
    const problem = now
      ? now[0] === MASK
        ? this.#losses[0]
        : undefined
      : this.#params.submit && "a later field has taken it from the page";
    if (problem) return this.#reject(verdict, new TabreinError("value_rejected", problem, now ? hint : "leave it out"));
    if (!now) return;
    const isKept = labels
      ? held.every((entry) => now.includes(entry) || !labels.some((label) => entry.includes(label)))
      : compareValues(held[0] ?? "", now[0] ?? "", kind === "tick" ? "field" : "left") !== "different";
    if (isKept) return;
    const message = `it took its value, but now holds ${quote(now.join(", "), 200)}`;
    this.#reject(verdict, new TabreinError("value_rejected", message, hint));
  }

  async #findAgain(targets: Target[], verdict: FieldVerdict): Promise<Control | undefined> {
    for (const target of targets) {
      const control = await this.#controlAt(target).catch((error) =>
        isAboutField(error) ? undefined : Promise.reject(error),
      );
      if (control) return control;
    }
    Object.assign(verdict, { verified: "unverified", reason: "it has left the page" });
    return undefined;
  }

  #controlAt(target: Target): Promise<Control> {
    return this.#steps.get({ what: "control", target });
  }

  #submit(params: Params): Promise<ActionResult> {
    return this.#act(click, params).catch((error: TabreinError) => {
      throw new TabreinError(
        error.code,
        `the fields are set, but --submit failed: ${error.message}`,
        error.hint,
        error.data,
      );
    });
  }

  #reject(verdict: FieldVerdict, error: unknown): undefined {
    if (!isAboutField(error) || this.#progress.signal.aborted) throw error;
    Object.assign(verdict, { verified: "rejected", reason: `${error.message}; ${error.hint}` });
    this.#firstError ??= error;
  }

  #failure({ code, data }: TabreinError): TabreinError {
    const { rejected = [], skipped = [] } = Object.groupBy(this.#verdicts, ({ verified }) => verified);
    const problems = rejected.map(({ field, reason = "" }) =>
      reason.includes(field) ? reason : `${field}: ${reason}`,
    );
    const state = [
      `${plural(this.#verdicts.length - rejected.length - skipped.length, "other field")} set`,
      skipped.length > 0 && `not tried: ${skipped.map(({ field }) => field).join(", ")}`,
      this.#params.submit && "nothing was submitted",
    ];
    return new TabreinError(code, problems.join("\n"), state.filter(Boolean).join("; "), { evidence: {}, ...data });
  }

  #act<C extends AnyCommand>(command: C, params: Params): Promise<ResultOf<C>> {
    const { dialog, dialog_text } = this.#params;
    return this.#steps.act(command, { dialog, dialog_text, ...params });
  }

  #note(events: TabEvents): void {
    // The verdicts say what is lost.
    const { lost = [], notes } = Object.groupBy(events.notes ?? [], (note) =>
      note.startsWith("an earlier value is lost") ? "lost" : "notes",
    );
    this.#losses.push(...lost.filter((note) => note.includes(MASK)));
    addTabEvents(this.#events, { ...events, notes });
  }
}

export const lettersOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** The control's label, if the target has only a part of it. */
function fullLabel({ label, regexp }: Target, labels: string[]): string | undefined {
  if (label === undefined || regexp !== undefined) return undefined;
  const around = labels.filter((each) => lettersOf(each).includes(lettersOf(label)));
  return around.some((each) => lettersOf(each) === lettersOf(label)) ? undefined : around[0];
}
