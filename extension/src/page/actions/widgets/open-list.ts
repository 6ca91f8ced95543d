/** Opens, searches, scrolls and closes the list of a dropdown that the page draws itself. */

import { TIMES } from "#protocol/times.ts";
import type { Point } from "../../../common/input.ts";
import { boxAroundControl, isUnderPointer, tagsIn } from "../../aria/control-box.ts";
import { isEditable, isTextField, type TextField } from "../../aria/states.ts";
import { nextFrame } from "../../dom/changes.ts";
import { boxOf, Pass, styleOf } from "../../dom/pass.ts";
import { closest, contains, elementAt, focusedElement, matches, parentOf } from "../../dom/tree.ts";
import { isVisibleToUser } from "../../dom/visibility.ts";
import { isDialogBox } from "../../structure/layers.ts";
import { awaited, byScript, click, press, reaction, settled, until } from "../moves.ts";
import { type Move, type Moves, routine } from "../routine.ts";
import { turnWheel } from "../wheel.ts";
import { fullLabelFor, isMarked, optionFor } from "./options.ts";
import { type Option, Popups } from "./popups.ts";
import { enterText } from "./text-field.ts";

/** A search may know only a part of an option's label, such as a name without its remark. */
function queriesFor(wanted: string): Set<string> {
  const [firstWord = wanted] = wanted.match(/[\p{L}\p{N}]+/u) ?? [];
  return new Set([wanted, firstWord]);
}

export class OpenList {
  readonly control: Element;
  readonly popups: Popups;
  /** The labels of all options that have been shown, and of those that had a mark. */
  readonly seen = new Set<string>();
  readonly everMarked = new Set<string>();
  /** The field that a search was typed into, with what it held before. */
  searched: { field: TextField; before: string } | undefined;
  #wasExpanded = false;

  constructor(control: Element) {
    this.control = control;
    this.popups = new Popups(control);
  }

  /** A list that is fading out is closed. Some pages never say that it is expanded. */
  isOpen(pass: Pass): boolean {
    const expanded = this.control.getAttribute("aria-expanded");
    this.#wasExpanded ||= expanded === "true";
    return !(this.#wasExpanded && expanded === "false") && this.popups.shown(pass).length > 0;
  }

  /** Whether it lies over the page. One that is always there is not closed. */
  isFloating(pass: Pass): boolean {
    return (
      this.isOpen(pass) &&
      this.popups
        .shown(pass)
        .some((popup) => popup !== this.control && /absolute|fixed/.test(styleOf(popup, pass).position))
    );
  }

  match(wanted: string, pass: Pass): Option | undefined {
    const options = this.isOpen(pass) ? this.popups.options(pass) : [];
    // A lone line may only say that nothing was found.
    const areOptions = options.length !== 1 || !options[0]?.isPlain || this.popups.suggestions(pass).length > 0;
    for (const { label } of areOptions ? options : []) this.seen.add(label);
    for (const { label } of options.filter(isMarked)) this.everMarked.add(label);
    return optionFor(wanted, options, pass);
  }

  /** Opens the list, and searches or scrolls until the option is in it. */
  async *find(wanted: string): Moves<Option | undefined> {
    yield* this.#open();
    const match = (pass: Pass): Option | undefined => this.match(wanted, pass);
    const first = match(new Pass());
    if (first) return first;
    const field = this.#searchField(new Pass());
    const hasMore = this.#scroller(new Pass()) !== undefined;
    if (field && wanted.trim() !== "") {
      this.searched ??= { field, before: field.value };
      for (const query of queriesFor(wanted)) {
        yield* enterText(field, query, false, true);
        const found = yield* this.#await(match);
        if (found || fullLabelFor(wanted, this.seen) !== undefined) return found;
        if (this.isOpen(new Pass()) && this.popups.suggestions(new Pass()).length > 0) break;
      }
      if (!hasMore) return undefined;
      // The list may be searched by other words than those that it shows.
      yield* this.close();
      yield* this.#open();
    } else if (!hasMore) return yield* this.#await(match);
    return yield* this.#sweep(match);
  }

  /** Takes the search back, which hides the options that it does not match, and their marks with them. */
  async *showAll(): Moves {
    const field = this.searched?.field;
    if (field?.isConnected && field.value !== "") yield* enterText(field, "", false, false);
    await reaction();
    if (this.isOpen(new Pass()) || field !== this.control) return;
    yield press(field, ["Alt+ArrowDown"]);
    await until((pass) => this.isOpen(pass));
  }

  async *close(): Moves {
    const { control } = this;
    const isClosed = (pass: Pass): boolean => !this.isFloating(pass);
    // Escape may close a dialog around the list too, so it comes second.
    const hadFocus = isTextField(control) && control === focusedElement();
    if (hadFocus) {
      yield byScript(control, () => control.blur());
      await reaction();
      await until(isClosed, TIMES.lag);
    }
    const pass = new Pass();
    if (isClosed(pass)) return;
    // A list that covers its own control is modal, and keeps Escape to itself.
    if (closest(control, (outer) => isDialogBox(outer, pass)) && isUnderPointer(boxAroundControl(control, pass))) {
      yield this.#opener();
      if (!(await until(isClosed))) routine.note("the list is still open, since Escape might close the dialog too");
      return;
    }
    yield press(hadFocus ? control : undefined, ["Escape"]);
    if (await until(isClosed)) return;
    yield this.#opener();
    await until(isClosed);
  }

  async *#open(): Moves {
    const isOpen = (pass: Pass): boolean => this.isOpen(pass);
    if (this.control.getAttribute("aria-expanded") === "false" && !this.#wasExpanded)
      await until((pass) => !isOpen(pass), TIMES.lag);
    if (isOpen(new Pass())) return;
    yield this.#opener();
    await reaction();
    // Typing opens the others.
    if (isOpen(new Pass()) || isEditable(this.control) || (yield* this.#await(isOpen))) return;
    if (!matches(this.control, "[role=combobox],[aria-haspopup]")) return;
    yield press(this.control, ["Alt+ArrowDown"]);
    await until(isOpen);
  }

  #opener(): Move {
    const { control } = this;
    return (pass) => {
      const box = boxAroundControl(control, pass);
      const surface = isUnderPointer(control) ? control : box;
      return click(surface, { at: this.#freePoint(surface, new Pass()) })(new Pass());
    };
  }

  /** A point that is on no tag and no icon, since those remove a value. */
  #freePoint(surface: Element, pass: Pass): Point | undefined {
    const tags = tagsIn(surface, this.control, [], pass);
    const { x, y, width, height } = surface.getBoundingClientRect();
    const isFree = (at: Point): boolean => {
      const hit = elementAt(x + at.x, y + at.y);
      const inner = closest(hit, (outer) => outer === surface || matches(outer, "svg,i,button,[role=button]"));
      return (
        inner === surface &&
        !tags.some(({ element }) =>
          contains(parentOf(element) === surface ? element : (parentOf(element) ?? element), hit),
        )
      );
    };
    return [0.5, 0.7, 0.3, 0.85, 0.02].map((across) => ({ x: width * across, y: height / 2 })).find(isFree);
  }

  #searchField(pass: Pass): TextField | undefined {
    const { control } = this;
    const inside = [control, ...this.popups.shown(pass)].flatMap((part) => [...part.querySelectorAll("input")]);
    const candidates = [
      control,
      ...inside.filter((input) => input === focusedElement() || isVisibleToUser(input, pass)),
    ];
    return candidates.filter(isTextField).find(isEditable);
  }

  /** Waits while the page is fetching or drawing options. */
  async *#await<Found>(find: (pass: Pass) => Found): Moves<Found | undefined> {
    const state = (pass: Pass): string =>
      this.popups
        .options(pass)
        .map(({ label }) => label)
        .join("\n");
    await nextFrame();
    for (let rounds = 0; rounds < 5; rounds++) {
      // An earlier list may have the option too, and is about to be replaced.
      if (!this.searched && find(new Pass())) break;
      yield* settled();
      const before = state(new Pass());
      if (!(await until((pass) => find(pass) || state(pass) !== before)) || find(new Pass())) break;
    }
    return find(new Pass());
  }

  #scroller(pass: Pass): Element | undefined {
    const options = this.popups.options(pass);
    const isInList = (outer: Element): boolean => this.popups.shown(pass).some((popup) => contains(popup, outer));
    const last = options.at(-1)?.element ?? null;
    return closest(
      last && parentOf(last),
      (outer) =>
        isInList(outer) && outer.scrollHeight > outer.clientHeight + 8 && styleOf(outer, pass).overflowY !== "visible",
    );
  }

  /** From the top of the list to its end, which may load more. */
  async *#sweep(match: (pass: Pass) => Option | undefined): Moves<Option | undefined> {
    const area = this.#scroller(new Pass());
    if (!area) return match(new Pass());
    const needsWheel = styleOf(area, new Pass()).overflowY === "hidden";
    // A list that draws only some rows may draw them late, and scrolling on would pass over them.
    const isDrawn = (pass: Pass): boolean => {
      const last = this.popups.options(pass).at(-1)?.element;
      const isAtEnd = area.scrollTop + area.clientHeight > area.scrollHeight - 2;
      return last !== undefined && (isAtEnd || boxOf(last, pass).bottom > boxOf(area, pass).bottom - 1);
    };
    const scrollBy = async function* (y: number): Moves<boolean> {
      if (needsWheel) return (yield* turnWheel(area, { x: 0, y })).hasMoved;
      const before = area.scrollTop;
      yield byScript(area, () => area.scrollBy({ top: y, behavior: "instant" }));
      await nextFrame();
      await until(isDrawn, TIMES.lag);
      return area.scrollTop !== before;
    };
    if (area.scrollTop > 0) yield* scrollBy(-area.scrollTop);
    for (;;) {
      const found = match(new Pass());
      if (found) return found;
      // A list that draws only some rows draws a few beyond its edge too.
      const last = this.popups.options(new Pass()).at(-1)?.element;
      const drawn = (last?.getBoundingClientRect().top ?? 0) - area.getBoundingClientRect().top;
      if (yield* scrollBy(needsWheel || drawn < area.clientHeight ? area.clientHeight * 0.9 : drawn)) continue;
      const { scrollHeight } = area;
      if (!(yield* awaited(() => area.scrollHeight > scrollHeight, TIMES.lag))) return match(new Pass());
    }
  }
}
