/** Finds the list that a control has opened, and the options in it. */

import { isClickable } from "../../aria/clickable.ts";
import { textsIn } from "../../aria/control-box.ts";
import { nameOf } from "../../aria/name.ts";
import { boxOf, type Pass, styleOf } from "../../dom/pass.ts";
import { isOutOfReach } from "../../dom/reach.ts";
import { normalizeText, shownText } from "../../dom/text.ts";
import {
  closest,
  contains,
  enclosing,
  matches,
  ownElements,
  parentOf,
  referencedBy,
  shadowOf,
} from "../../dom/tree.ts";
import { isVisibleToUser } from "../../dom/visibility.ts";
import { routine } from "../routine.ts";

export interface Option {
  element: Element;
  label: string;
  /** The page gives it no role, so it is only a line of text in the list. */
  isPlain: boolean;
}

const OPTIONS = "[role=option],[role^=menuitem],[role=treeitem],[role=menu] > [aria-haspopup]:not([role])";
const LISTS = "[role=listbox],[role=menu],[role=tree]";

const MAX_TOUCHED = 200;

/** A list without a role counts if it begins this near to its control. */
const MAX_GAP = 40;

/** The list that each control opened last, which may still be open at the next command. */
const lastOpened = new WeakMap<Element, Element[]>();

/** Watches from now until the routine ends. */
export class Popups {
  readonly #control: Element;
  /** Elements that were added, or whose attributes changed. */
  readonly #touched = new Set<Element>();
  readonly #observer = new MutationObserver((records) => this.#note(records));

  constructor(control: Element) {
    this.#control = control;
    for (const root of new Set([document, control.getRootNode()]))
      this.#observer.observe(root, { subtree: true, childList: true, attributes: true });
    routine.signal.addEventListener("abort", () => this.#observer.disconnect());
  }

  /** The lists that the control names, or else those that have appeared since the watch began. */
  shown(pass: Pass): Element[] {
    const named = this.#named(pass);
    const popups = named.length > 0 ? named : this.#appeared(pass);
    if (popups.length > 0) lastOpened.set(this.#control, popups);
    return popups;
  }

  /** Lets what has appeared count as opened by another control. */
  handOver(control: Element, pass: Pass): void {
    lastOpened.set(
      control,
      this.shown(pass).filter((popup) => !contains(popup, control)),
    );
  }

  options(pass: Pass): Option[] {
    return this.shown(pass).flatMap((popup) => optionsIn(popup, pass));
  }

  /** The options that can be chosen. A line such as "No results" is none. */
  suggestions(pass: Pass): Option[] {
    const canBeChosen = ({ element, isPlain }: Option): boolean =>
      !enclosing(element, "[aria-disabled=true]") &&
      (!isPlain || styleOf(element, pass).cursor === "pointer" || enclosing(element, "li,a") !== null);
    const popups = this.shown(pass);
    // A suggestion may have several lines.
    const entryOf = ({ element, isPlain }: Option): Element => {
      const outer = isPlain ? closest(element, (each) => popups.includes(each) || isClickable(each, pass)) : undefined;
      return outer && !popups.includes(outer) ? outer : element;
    };
    return [...Map.groupBy(this.options(pass).filter(canBeChosen), entryOf)].map(([element, lines]) => ({
      element,
      label: lines.map(({ label }) => label).join(" "),
      isPlain: lines.every(({ isPlain }) => isPlain),
    }));
  }

  /** A list right after the control, which the page has opened where no scrolling leads. */
  hasListOutOfReach(pass: Pass): boolean {
    this.#note(this.#observer.takeRecords());
    const list = this.#control.nextElementSibling;
    if (!list?.firstElementChild || !this.#touched.has(list) || !isOutOfFlow(list, pass)) return false;
    return list.checkVisibility() && boxOf(list, pass).height > 10 && isOutOfReach(list, pass);
  }

  /** Also one that is still on its way into view. */
  hasCalendar(): boolean {
    this.#note(this.#observer.takeRecords());
    const isDay = (part: Element): boolean => !part.firstElementChild && /^\s*[1-3]?\d\s*$/.test(part.textContent);
    const named = ["aria-controls", "aria-owns"].flatMap((attribute) => referencedBy(this.#control, attribute));
    return [...named, ...this.#touched].some(
      (panel) =>
        panel.checkVisibility({ visibilityProperty: true }) &&
        !contains(panel, this.#control) &&
        !panel.querySelector(LISTS) &&
        !matches(panel, LISTS) &&
        [...panel.querySelectorAll("*")].filter((part) => isDay(part) && part.checkVisibility()).length >= 28,
    );
  }

  #named(pass: Pass): Element[] {
    const control = this.#control;
    if (matches(control, "[role=listbox]") && optionsWithRole(control, pass).length > 0) return [control];
    const owners = [control, parentOf(control)].filter((owner) => owner === control || owner?.role === "combobox");
    const named = owners.flatMap((owner) =>
      ["aria-controls", "aria-owns"].flatMap((attribute) => referencedBy(owner as Element, attribute)),
    );
    // A long list may keep a hidden stand-in for screen readers, beside the options that it draws.
    const lists = named.flatMap((list) => floatingAround(list, control, pass) ?? list);
    const submenus = lists.flatMap((list) =>
      [...list.querySelectorAll("[aria-expanded=true][aria-controls]")].flatMap((item) =>
        referencedBy(item, "aria-controls"),
      ),
    );
    const outside = submenus.filter((menu) => !lists.some((list) => contains(list, menu)));
    return [...new Set([...lists, ...outside])].filter((list) => !contains(list, control) && hasContent(list, pass));
  }

  #appeared(pass: Pass): Element[] {
    this.#note(this.#observer.takeRecords());
    const control = this.#control;
    const found = new Set(lastOpened.get(control));
    for (const element of this.#touched) {
      if (!element.isConnected) continue;
      const holdsControl = contains(element, control);
      // A class on a wrapper may show a list inside it.
      if (holdsControl && boxOf(element, pass).height > innerHeight / 2) continue;
      const list = enclosing(element, LISTS) ?? (holdsControl ? null : element.querySelector(LISTS));
      const popups = list ? [floatingAround(list, control, pass) ?? list] : floatingIn(element, control, 4, pass);
      for (const popup of popups)
        if (!contains(popup, control) && (list || isBeside(popup, control, pass))) found.add(popup);
    }
    // A combobox may hold its chosen values as a list too, and the list in another one is not this control's.
    const isPopup = (popup: Element): boolean => {
      const owner = closest(parentOf(popup), (outer) => outer.role === "combobox");
      return !owner || (contains(owner, control) && isOutOfFlow(popup, pass));
    };
    const popups = [...found].filter((popup) => popup.isConnected && hasContent(popup, pass) && isPopup(popup));
    const outermost = popups.filter((popup) => !popups.some((outer) => outer !== popup && contains(outer, popup)));
    // Beside a list that says what it is, other text that lies near the control is no list.
    const declared = outermost.filter((popup) => optionsBelow(popup).length > 0);
    return declared.length > 0 ? declared : outermost;
  }

  #note(records: MutationRecord[]): void {
    for (const { type, target, addedNodes } of records)
      for (const node of type === "attributes" ? [target] : addedNodes)
        if (node instanceof Element && !ownElements.has(node)) this.#touched.add(node);
    for (const oldest of this.#touched) {
      if (this.#touched.size <= MAX_TOUCHED) break;
      if (oldest.isConnected && oldest.querySelector(LISTS)) continue;
      this.#touched.delete(oldest);
    }
  }
}

const isOutOfFlow = (element: Element, pass: Pass): boolean => /absolute|fixed/.test(styleOf(element, pass).position);

function hasContent(popup: Element, pass: Pass): boolean {
  return popup.checkVisibility({ visibilityProperty: true }) && textsIn(popup, pass).length > 0;
}

/** The panel that holds a list and lies over the page. */
function floatingAround(list: Element, control: Element, pass: Pass): Element | undefined {
  const panel = closest(list, (outer) => contains(outer, control) || isOutOfFlow(outer, pass));
  return panel && !contains(panel, control) ? panel : undefined;
}

function floatingIn(element: Element, control: Element, depth: number, pass: Pass): Element[] {
  if (!element.checkVisibility() && styleOf(element, pass).display !== "contents") return [];
  const isPanel = isOutOfFlow(element, pass) && !contains(element, control) && isBeside(element, control, pass);
  if (isPanel) return [element];
  const { children } = shadowOf(element) ?? element;
  return depth === 0 || children.length > 20 || matches(element, "form")
    ? []
    : [...children].flatMap((child) => floatingIn(child, control, depth - 1, pass));
}

/** Above or below the control. A floating label lies on it, and an app's own bar lies along the window's top. */
function isBeside(popup: Element, control: Element, pass: Pass): boolean {
  const [own, near] = [boxOf(popup, pass), boxOf(control, pass)];
  const gap = Math.max(own.top - near.bottom, near.top - own.bottom);
  const isAligned = own.left < near.right + MAX_GAP && own.right > near.left - MAX_GAP;
  const isBar = own.width > innerWidth * 0.9 && own.top <= 0 && near.width < own.width * 0.8;
  return (
    own.height > 10 &&
    isAligned &&
    !isBar &&
    gap > -8 &&
    gap < MAX_GAP &&
    !matches(popup, "label,[role=tooltip],[role=alert]")
  );
}

function optionsWithRole(popup: Element, pass: Pass): Element[] {
  return optionsBelow(popup).filter((option) => isVisibleToUser(option, pass));
}

/** With those that slots bring in, at any depth. */
function optionsBelow(element: Element): Element[] {
  const slotted = [...element.querySelectorAll("slot")]
    .flatMap((slot) => slot.assignedElements({ flatten: true }))
    .flatMap((inner) => (matches(inner, OPTIONS) ? inner : optionsBelow(inner)));
  return [...element.querySelectorAll(OPTIONS), ...slotted];
}

function optionsIn(popup: Element, pass: Pass): Option[] {
  const declared = optionsWithRole(popup, pass);
  if (declared.length === 0)
    return textsIn(popup, pass).map(({ element, text }) => ({ element, label: text, isPlain: true }));
  return declared.map((element) => ({
    element,
    label: (!element.querySelector(OPTIONS) && shownText(element, pass)) || normalizeText(nameOf(element, pass)),
    isPlain: false,
  }));
}
