import { z } from "zod";
import type { AnyCommand } from "#protocol/command.ts";
import { STEP_COMMANDS } from "#protocol/flow.ts";
import { hasPlaceholder } from "#protocol/flow-variables.ts";
import { LIMITS } from "#protocol/limits.ts";
import { isRecord, type Params } from "#protocol/messages.ts";
import { firstRef, type Target } from "#protocol/target.ts";
import { snakeCase } from "#protocol/tool-method.ts";
import { MASK, type RecordedAction } from "../../../common/page-api.ts";
import type { TabContext } from "../../actions/context.ts";
import { tryStep } from "../../actions/locate.ts";
import { needRoom, takeRoom } from "../../base/session-storage.ts";
import { maskUrlCredentials } from "../../policy/credentials.ts";
import { maskSecrets } from "../../policy/secret-patterns.ts";
import { canSee } from "../../policy/session-limits.ts";
import type { Lease } from "../../sessions/lease.ts";
import { storedState } from "../../sessions/stored-state.ts";
import { type LeasedTab, tabFeature } from "../tab-feature.ts";
import { outcomeChecks, targetOfMessage } from "./outcome.ts";
import { NOT_TEXT, RecordedVariables, variableName } from "./recorded-variables.ts";

interface RecordedStep {
  name: string;
  params: Params;
  variable?: string;
  /** It is a click or a key, so a dialog that follows belongs to it. */
  mayOpenDialog?: boolean;
}

/** A flow that is being recorded. It has no value that was typed. */
export interface Recording {
  steps: RecordedStep[];
  /** How many things were done that no step could be made of. */
  missed: number;
}

const recordingOf = storedState<Recording>("recording");

export function isRecording(lease: Lease): boolean {
  return recordingOf.get(lease) !== undefined;
}

/** Turns what is done in a tab into the steps of a flow. */
class Recorder {
  readonly #leased: LeasedTab;
  #variables = new RecordedVariables();
  #isInCommand = false;
  /** What the page has announced last, since the last action. */
  #message: Promise<Target | undefined> | undefined;

  constructor(leased: LeasedTab) {
    this.#leased = leased;
    const { session, tab } = leased;
    tab.events.on("frame", (frame) => frame.post({ type: "record", on: isRecording(leased.lease) }));
    tab.events.on("message", (message, frame) => {
      if (!this.#active || !canSee(session.limits, frame.site)) return;
      if (message.type === "recorded" && !this.#isInCommand) this.#addAction(message.step);
      if (message.type === "announcement" && message.announcement.text) {
        // A toast may be gone when the recording ends.
        const [earlier, found] = [this.#message, targetOfMessage(message.announcement.text, frame, this.#variables)];
        this.#message = found.then((target) => target ?? earlier);
      }
    });
    // A navigation that a click or a key in the page has led to needs no step of its own.
    tab.events.on("navigation", ({ url, transitionType, transitionQualifiers }) => {
      const isFromOutside =
        /^(?:typed|auto_bookmark|generated|keyword)$/.test(transitionType) ||
        transitionQualifiers.includes("forward_back");
      if (isFromOutside) this.#addNavigation(url);
      else if (transitionType === "reload" && url.startsWith("http")) this.#add({ name: "reload", params: {} });
    });
    let dialogType: string | undefined;
    tab.cdp.on("Page.javascriptDialogOpening", ({ type }) => {
      dialogType = type;
    });
    tab.cdp.on("Page.javascriptDialogClosed", ({ result, userInput }) => {
      if (result && dialogType !== "alert") this.#noteAcceptedDialog(dialogType === "prompt" && userInput !== "");
    });
  }

  start(): void {
    needRoom(this.#leased.tab.url);
    this.#variables = new RecordedVariables();
    this.#set({ steps: [], missed: 0 });
    this.#addNavigation(this.#leased.tab.url);
  }

  /** What the steps have led to, as checks that hold right now. */
  async checksOfOutcome(context: TabContext): Promise<Params[]> {
    const { steps = [] } = this.#active ?? {};
    if (steps.every(({ name }) => name === "navigate")) return [];
    const last = steps.findLast(({ name }) => name !== "assert" && name !== "wait_for");
    const clicked = last?.name === "click" ? (last.params.target as Target | undefined) : undefined;
    const checks = await outcomeChecks({ message: this.#message, clicked, variables: this.#variables }, context);
    return checks.filter((check) => !this.#hasSecret(check));
  }

  stop(): Recording | undefined {
    const recording = recordingOf.get(this.#leased.lease);
    this.#set(undefined);
    return recording;
  }

  /** Runs an agent's command. One that declares `recordedParams` is one step, whatever events the page sees of it. */
  async during<T>(command: AnyCommand, given: Params, context: TabContext, work: () => Promise<T>): Promise<T> {
    const recording = this.#active;
    if (!recording || !command.recordedParams) return work();
    const params = await this.#paramsToKeep(command, given, context);
    const isUsable = !Object.values(params).includes(null) && !this.#hasSecret(params);
    const step = {
      name: snakeCase(command.name),
      params: this.#variables.replaceIn(params) as Params,
      mayOpenDialog: "dialog" in given,
    };
    const messageBefore = this.#message;
    if (isUsable) this.#add(step, "page_update" in given);
    this.#isInCommand = true;
    try {
      const result = await work();
      if (!isUsable) recording.missed++;
      return result;
    } catch (error) {
      recording.steps = recording.steps.filter((each) => each !== step);
      this.#message = messageBefore;
      throw error;
    } finally {
      this.#isInCommand = false;
      this.#leased.lease.save();
    }
  }

  /** Targets become durable ones while the command's refs are still good. One that cannot is null. */
  async #paramsToKeep(
    { recordedParams, params: own, effect }: AnyCommand,
    given: Params,
    context: TabContext,
  ): Promise<Params> {
    const kept = recordedParams === "all" ? [...Object.keys(own), "timeout_ms"] : (recordedParams ?? []);
    const isDefault = (key: string, value: unknown): boolean =>
      key in own && JSON.stringify(z.safeParse(own[key] as z.ZodType, undefined).data) === JSON.stringify(value);
    const params = Object.fromEntries(
      Object.entries(given).filter(([key, value]) => kept.includes(key) && !isDefault(key, value)),
    );
    for (const [key, value] of Object.entries(params)) {
      const target: Target | undefined = isRecord(value) && !("x" in value) ? value : undefined;
      // A check may be about several elements, or none.
      if (!target || (effect === "observe" && !firstRef(target))) continue;
      const found = await tryStep(context, target, "locators", null).catch(() => undefined);
      params[key] = (Array.isArray(found?.value) && found.value[0]) || (firstRef(target) ? null : target);
    }
    return params;
  }

  /** What the person does while they hold the tab is not recorded. */
  get #active(): Recording | undefined {
    const { lease } = this.#leased;
    return lease.isHeld ? undefined : recordingOf.get(lease);
  }

  #set(recording: Recording | undefined): void {
    const { lease, tab } = this.#leased;
    recordingOf.set(lease, recording);
    for (const frame of tab.frames.connected) frame.post({ type: "record", on: recording !== undefined });
  }

  #add(step: RecordedStep, isAction: boolean = true): void {
    const recording = this.#active;
    if (!recording) return;
    if (isAction) this.#message = undefined;
    if (recording.steps.length < LIMITS.flowSteps && takeRoom(step)) recording.steps.push(step);
    else recording.missed++;
    this.#leased.lease.save();
  }

  #newVariable(label: string): string {
    return variableName(label, this.#active?.steps.map(({ variable }) => variable) ?? []);
  }

  #hasSecret(value: unknown): boolean {
    if (isRecord(value))
      return Object.entries(value).some(([key, field]) => !NOT_TEXT.test(key) && this.#hasSecret(field));
    return typeof value === "string" && maskSecrets(value, this.#leased.services.secrets.patterns, true) !== value;
  }

  /** What a page script has seen done. */
  #addAction({ step: name, target: seen, params, typed, isOptionalTarget, replacesLast }: RecordedAction): void {
    const recording = this.#active;
    if (!recording) return;
    if (!seen && !isOptionalTarget) {
      recording.missed++;
      return;
    }
    const last = recording.steps.at(-1);
    const withVariables = this.#variables.replaceIn(seen);
    const isSameTarget = (target: unknown): boolean => JSON.stringify(last?.params.target) === JSON.stringify(target);
    const continues = replacesLast && last?.name === name && (isSameTarget(seen) || isSameTarget(withVariables));
    const target = continues ? last.params.target : withVariables;
    if (continues) recording.steps.pop();
    const isRepeat = name === "press" && last?.name === name && last.params.key === params?.key && isSameTarget(target);
    const repeat = Number(last?.params.repeat ?? 1) + 1;
    if (isRepeat && !last.params.dialog && repeat <= LIMITS.keyRepeats) {
      last.params.repeat = repeat;
      this.#leased.lease.save();
      return;
    }
    if (!typed || typed.isEmpty) {
      this.#add({ name, params: { target, ...params, ...(typed && { clear_before: true }) }, mayOpenDialog: !typed });
      return;
    }
    const variable = this.#newVariable(typed.label);
    this.#variables.set(variable, typed.value);
    const placeholder = `{{${variable}}}`;
    const { files, secret } = STEP_COMMANDS.get(name) ?? {};
    const { param = "value" } = typed;
    const filled = {
      [param]: param === files?.reads?.param ? [placeholder] : placeholder,
      ...(secret?.flag && typed.value === undefined && { [secret.flag]: true }),
    };
    this.#add({ name, variable, params: { target, ...filled, ...params } });
  }

  #addNavigation(url: string): void {
    if (!this.#active || !url.startsWith("http")) return;
    const safe = maskSecrets(maskUrlCredentials(url), this.#leased.services.secrets.patterns);
    const variable = safe.includes(MASK) || hasPlaceholder(url) ? this.#newVariable("url") : undefined;
    this.#add({
      name: "navigate",
      variable,
      params: { url: variable ? `{{${variable}}}` : this.#variables.replaceInQuery(safe) },
    });
  }

  #noteAcceptedDialog(hasText: boolean): void {
    const last = this.#active?.steps.at(-1);
    if (!last?.mayOpenDialog) return;
    last.params.dialog = "accept";
    if (hasText) {
      last.variable ??= this.#newVariable("answer");
      last.params.dialog_text = `{{${last.variable}}}`;
    }
    this.#leased.lease.save();
  }
}

export const recorder = tabFeature((leased) => new Recorder(leased));
