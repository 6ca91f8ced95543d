/**
 * The one read-back. An action that gives a control a value says how to read that control. Once the action's work is over,
 * the control is found again as a ref would be, and read. It is then watched until the agent goes on to something else.
 */

import { TabreinError } from "#protocol/errors.ts";
import { refNumber } from "#protocol/target.ts";
import { TIMES } from "#protocol/times.ts";
import type { PageArgs, PageValue } from "../../common/page-api.ts";
import type { Verdict } from "../../common/work.ts";
import { isAvailableToUser } from "../aria/available.ts";
import { internals } from "../aria/internals.ts";
import { isTextField } from "../aria/states.ts";
import { changes } from "../dom/changes.ts";
import { Pass } from "../dom/pass.ts";
import { fold } from "../dom/text.ts";
import { closest, enclosing, focusedElement, matches } from "../dom/tree.ts";
import { work } from "../dom/work.ts";
import { BUTTONS } from "../structure/buttons.ts";
import { contextOf } from "../structure/context.ts";
import { labelOf } from "../structure/labels.ts";
import { refs } from "../targets/refs/ref-table.ts";
import { complaintAbout, warningsAt } from "./complaints.ts";
import { roleAndName } from "./not-yet.ts";
import { unreadValues } from "./unread-values.ts";

/** With `isReset`, the control is empty again, as one would be that has handed its value on. */
export type Reading = Verdict | { refusal: TabreinError; isReset?: boolean };

export interface Expectation {
  kind: "text" | "choice" | "tick" | "other";
  read(control: Element, pass: Pass): Reading;
  /** For a text field, what it was given. */
  text?: string;
  /** A last way to find a control that has no label of its own. */
  find?(pass: Pass): Element | undefined;
  /** Its words change with the value, so it is known by its element for as long as that is there. */
  isOwnElement?: boolean;
  /** The control may be a list of commands, which shows that it has acted only by what else changes. */
  mayAct?: boolean;
}

const MAX_WATCHED = 30;

const GONE: Verdict = { doubt: "the control has left the page, so it could not be read back" };

// biome-ignore lint/performance/useDomNodeTextContent: a row that is only unhidden counts too
const pageText = (): string => document.body.innerText;

const refusalIn = (reading: Reading): TabreinError | undefined => ("refusal" in reading ? reading.refusal : undefined);

/** One control, with what it was like before it got its value. */
class Subject {
  /** A click in one of these is the way to choose, and may change the value. */
  popups: Element[] = [];
  /** Enter has handed the value to the app, which may well empty the field. */
  isSubmitted = false;
  /** Its action ended before the app had answered. */
  isAwaited = false;
  isLossTold = false;
  control: Element;
  readonly expectation: Expectation;
  readonly name: string;
  readonly #ref: number;
  readonly #before: { label: string; context: string; place: number; count: number; isShown: boolean };
  readonly #warnings: string[];
  readonly #pageText: string | undefined;

  constructor(control: Element, expectation: Expectation, pass: Pass) {
    [this.control, this.expectation, this.name] = [control, expectation, roleAndName(control, pass)];
    this.#ref = refNumber(refs.bind(control, pass)) ?? 0;
    const alike = document.getElementsByTagName(control.localName);
    this.#before = {
      label: labelOf(control, pass),
      context: contextOf(control, pass),
      place: Array.prototype.indexOf.call(alike, control),
      count: alike.length,
      isShown: control.checkVisibility(),
    };
    this.#warnings = warningsAt(control, pass);
    this.#pageText = expectation.mayAct ? pageText() : undefined;
  }

  /** A page may add a message to the label, which no ref outlives. The control then has to be in the same place. */
  find(pass: Pass): Element | undefined {
    if (this.expectation.isOwnElement && this.control.isConnected) return this.control;
    const known = refs.peek(this.#ref, pass);
    if (known) return known;
    const { label, context, place, count } = this.#before;
    const alike = document.getElementsByTagName(this.control.localName);
    const found = this.control.isConnected ? this.control : alike.length === count ? alike[place] : undefined;
    const isSame = found && labelOf(found, pass).includes(label) && contextOf(found, pass) === context;
    return isSame && (label !== "" || found === this.control) ? found : this.expectation.find?.(pass);
  }

  read(pass: Pass): Reading {
    const control = this.find(pass);
    if (!control) return GONE;
    this.control = control;
    const reading = this.expectation.read(control, pass);
    // A form that is put away is often emptied.
    return refusalIn(reading) && this.#before.isShown && !control.checkVisibility() ? GONE : reading;
  }

  /** Why it no longer holds its value. This is asked often, so it is cheap while all is well. */
  loss(pass: Pass): TabreinError | undefined {
    const isKept = this.control.isConnected && !refusalIn(this.expectation.read(this.control, pass));
    const reading = isKept ? {} : this.read(pass);
    // An emptied field may have made a tag or an entry of its text.
    const { text } = this.expectation;
    return "refusal" in reading && reading.isReset && text && pageText().includes(text)
      ? undefined
      : refusalIn(reading);
  }

  complaint(pass: Pass): string | undefined {
    return this.control.isConnected ? complaintAbout(this.control, this.#warnings, pass) : undefined;
  }

  get hasPageChanged(): boolean {
    return this.#pageText !== undefined && this.#pageText !== pageText();
  }
}

class ReadBack {
  /** That of the action which is under way. */
  #current: Subject | undefined;
  /** Those that have been set since a button, a link or Enter was last used. */
  #unsent: Subject[] = [];
  #watched: Subject[] = [];
  #untold: string[] = [];
  /** Whether the input that arrives is one of the several moves of an action. */
  #isOwnInput: () => boolean = () => false;

  /** A click or a key that is no part of setting a value may well be meant to change the earlier ones. */
  listen(isOwnInput: () => boolean, signal: AbortSignal): void {
    this.#isOwnInput = isOwnInput;
    for (const type of ["pointerup", "keydown"]) addEventListener(type, this.#onInput, { capture: true, signal });
    addEventListener("beforeinput", this.#beforeText, { capture: true, signal });
    unreadValues.listen(signal);
  }

  readonly #beforeText = (): void => {
    const { control, expectation } = this.#current ?? {};
    if (control && control === focusedElement() && expectation?.kind === "text" && isTextField(control))
      unreadValues.watch(control);
  };

  readonly #onInput = (event: Event): void => {
    if (!event.isTrusted || this.#current || this.#isOwnInput()) return;
    const key = event instanceof KeyboardEvent ? event.key : "";
    const focused = focusedElement();
    const [target] = key ? [] : event.composedPath();
    if (key === "Enter" || (target instanceof Element && enclosing(target, `${BUTTONS},a[href]`))) this.#unsent = [];
    if (key.length === 1 && focused && isTextField(focused)) this.forget(focused);
    else if (!/^(?:Tab|Shift)$/.test(key)) {
      this.#untold = this.review({ isSettled: false, hasFailed: false, isLook: false }).notes;
      this.#watched = [];
    }
  };

  /** Call before the input. */
  expect(control: Element, expectation: Expectation): void {
    this.forget(control);
    this.#current = new Subject(control, expectation, new Pass());
    this.#unsent = [...this.#unsent.slice(1 - MAX_WATCHED), this.#current];
  }

  unsentControls(pass: Pass): Element[] {
    const controls = this.#unsent.flatMap((subject) => (subject.isSubmitted ? [] : (subject.find(pass) ?? [])));
    return controls.filter((control) => isAvailableToUser(control, pass));
  }

  /** The action has ended without a verdict. */
  cancel(): void {
    this.#current = undefined;
  }

  clear(): void {
    [this.#current, this.#unsent, this.#watched, this.#untold] = [undefined, [], [], []];
    unreadValues.clear();
  }

  forget(control: Element): void {
    this.#watched = this.#watched.filter((subject) => subject.control !== control);
  }

  /** Whether the field has the focus, and holds a text that the agent has filled in. */
  isBeingFilled(field: Element): boolean {
    return (
      field === focusedElement() &&
      this.#watched.some(({ control, expectation }) => control === field && expectation.kind === "text")
    );
  }

  /** The control of the action that is under way, if it holds its value right now. */
  holder(): Element | undefined {
    const reading = this.#current?.read(new Pass());
    return reading && reading !== GONE && !refusalIn(reading) ? this.#current?.control : undefined;
  }

  /** Why it does not, if that is known. */
  refusal(): TabreinError | undefined {
    return this.#current && refusalIn(this.#current.read(new Pass()));
  }

  update(facts: Partial<Pick<Subject, "popups" | "isSubmitted">>): void {
    Object.assign(this.#current ?? {}, facts);
  }

  async verdict({ isSettled, writes, ms }: PageArgs<"readBack">): Promise<Verdict> {
    const subject = this.#current;
    if (!subject) return { doubt: "" };
    try {
      const mayYetHold = isSettled && writes !== "failed" && !subject.isSubmitted;
      const reading = await readPatiently(subject, mayYetHold ? ms : 0, writes === "done");
      // The person has taken over meanwhile.
      if (this.#current !== subject) return { doubt: "" };
      const complaint = subject.complaint(new Pass());
      if (subject.isSubmitted) {
        this.#watched = [];
        return { doubt: complaint ?? (reading === GONE || "refusal" in reading ? "" : reading.doubt) };
      }
      if ("refusal" in reading && isSettled) {
        const hasActed = reading.isReset && writes !== "failed" && (writes === "done" || subject.hasPageChanged);
        if (hasActed && !complaint)
          return { doubt: `the page has reacted, and ${subject.name} is empty again, as a list of commands would be` };
        const { code, message, hint, data } = reading.refusal;
        throw new TabreinError(code, [message, complaint].filter(Boolean).join("; "), hint, data);
      }
      subject.isAwaited = !isSettled;
      this.#watch(subject);
      return "refusal" in reading ? {} : { ...reading, doubt: reading.doubt ?? complaint };
    } finally {
      if (this.#current === subject) this.#current = undefined;
    }
  }

  /** Ticks that depend on each other are common, as in a group of radio buttons, and the reply shows them. */
  #watch(subject: Subject): void {
    const pass = new Pass();
    const isUndone = (other: Subject): boolean =>
      [subject, other].every(({ expectation }) => expectation.kind === "tick") && other.loss(pass) !== undefined;
    const others = this.#watched.filter((other) => other.control !== subject.control && !isUndone(other));
    this.#watched = [...others.slice(1 - MAX_WATCHED), subject];
  }

  /** What has become of the earlier values. */
  review({ isSettled, hasFailed, isLook }: PageArgs<"reviewValues">): PageValue<"reviewValues"> {
    const pass = new Pass();
    const notes = this.#untold.splice(0);
    this.#watched = this.#watched.filter((subject) => {
      if (subject.isAwaited && !isSettled) return true;
      const loss = subject.loss(pass);
      if (loss && !subject.isLossTold) notes.push(`an earlier value is lost: ${loss.message}`);
      else if (subject.isAwaited && !hasFailed) notes.push(lateAnswer(subject, pass));
      Object.assign(subject, { isAwaited: false, isLossTold: loss !== undefined });
      return !(loss && isLook);
    });
    notes.push(...unreadValues.takeNotes(pass));
    return { notes, isWatching: this.#watched.length > 0 || unreadValues.isWatching };
  }

  /** Fails, once for each, if a value is lost: the click might send the form without it. */
  beforeClick(clicked: Element | null): void {
    if (this.#isOwnInput()) return;
    const isChoice = ({ control, popups, expectation: { text } }: Subject): boolean =>
      control === focusedElement() &&
      (closest(clicked, (outer) => matches(outer, "[role=option],[role=listbox]") || popups.includes(outer)) !==
        undefined ||
        (!!text && fold(clicked?.textContent ?? "").includes(fold(text))));
    this.#watched = this.#watched.filter((subject) => !isChoice(subject));
    this.refuseIfLost();
  }

  refuseIfLost(): void {
    const pass = new Pass();
    for (const subject of this.#watched) {
      const loss = !subject.isAwaited && subject.loss(pass);
      if (!loss) continue;
      this.forget(subject.control);
      throw new TabreinError(
        "value_rejected",
        `an earlier value is lost, so this was held back: ${loss.message}`,
        "set it again, or repeat the command to go on with what it holds",
        { ...loss.data, reason: "changed_on_blur" },
      );
    }
  }
}

/** A page may come to show a value in a way that cannot be followed, or after a timer that is too long to wait for always. */
async function readPatiently(subject: Subject, ms: number, isWritten: boolean): Promise<Reading> {
  const startedAt = performance.now();
  for (; ; await changes.next(TIMES.tick)) {
    if (subject.expectation.kind === "tick") await internals.refresh();
    const reading = subject.read(new Pass());
    if (!("refusal" in reading) || (reading.isReset && (isWritten || subject.hasPageChanged))) return reading;
    if (performance.now() - startedAt >= Math.min(ms, work.has(TIMES.budget) ? ms : TIMES.silence)) return reading;
  }
}

function lateAnswer(subject: Subject, pass: Pass): string {
  const reading = subject.read(pass);
  const doubt = ("refusal" in reading ? reading.refusal.message : reading.doubt) ?? subject.complaint(pass);
  return `the app has now answered for ${subject.name}, which ${doubt ? `is still unverified: ${doubt}` : "is confirmed"}`;
}

export const readBack = new ReadBack();
