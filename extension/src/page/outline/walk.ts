import { isClickable } from "../aria/clickable.ts";
import { nameOf } from "../aria/name.ts";
import { CONTROL_ROLES, CONTROL_SELECTOR, isEditingHost, NAMED_BY_CONTENT, roleOf } from "../aria/roles.ts";
import { maskText } from "../aria/secrets.ts";
import { shownValue } from "../aria/states.ts";
import { hiddenBy, shownParts } from "../dom/hidden-by.ts";
import { appearsOnHover } from "../dom/hover-rules.ts";
import { displayOf, isVisibleStyle, type Pass } from "../dom/pass.ts";
import { hasGapBefore, isInline, laidOutChildren, normalizeText, shownText } from "../dom/text.ts";
import { parentOf, shadowOf } from "../dom/tree.ts";
import { hasIllegibleText, isRendered, isVisibleToUser, openModal } from "../dom/visibility.ts";
import { isFrame } from "../locate/frames.ts";
import { isAvailableToUser } from "../locate/narrowing.ts";
import { textBeside } from "../refs/meaning.ts";
import { refs } from "../refs/ref-table.ts";
import { isRow } from "../refs/rows.ts";
import { controlDetails, iconName, quoted, textBeyondLabel } from "./lines.ts";
import type { OutlineNode } from "./node.ts";
import { hasOffscreenSibling, shouldListControl } from "./shown.ts";
import { cellsInline, cellsOf } from "./table-row.ts";
import { type InlineLink, TextRun } from "./text-run.ts";

export interface WalkOptions {
  interactive: boolean;
  /** Whether to hand out refs. */
  bind: boolean;
}

/** Roles that get a line when there is something in them, and those that need a name as well. */
const STRUCTURE =
  /^(?:list|table|grid|treegrid|dialog|alertdialog|alert|status|navigation|main|banner|contentinfo|complementary|search|article|tablist|tabpanel|menu|menubar|listbox|tree|radiogroup|toolbar|blockquote|tooltip|log|feed)$/;
const NAMED_STRUCTURE = /^(?:form|region|group)$/;

/** A longer name is a card, whose parts are shown instead. */
const MAX_NAME = 200;

export function outlineTree(root: Element | undefined, options: WalkOptions, pass: Pass): OutlineNode[] {
  const start = root ?? openModal(pass) ?? document.body ?? document.documentElement;
  const around = root && parentOf(root);
  if (!start || (around && !isVisibleToUser(root, pass) && !isVisibleToUser(around, pass))) return [];
  const walk = new Walk(options, pass, start);
  return walk.collect(start, () => walk.visit(start));
}

class Walk {
  readonly #options: WalkOptions;
  readonly #pass: Pass;
  #out: OutlineNode[] = [];
  #run: TextRun | undefined;
  /** The block element that contains the current text run. */
  #block: Element;
  /** Above 0, text is left out and controls are still shown. */
  #controlsOnlyDepth = 0;
  /** Above 0 inside an element that is shown only on hover. */
  #hoverOnlyDepth = 0;

  constructor(options: WalkOptions, pass: Pass, start: Element) {
    this.#options = options;
    this.#pass = pass;
    this.#block = start;
  }

  /** The nodes that `fill` adds, as the content of one block. */
  collect(block: Element, fill: () => void): OutlineNode[] {
    this.#flush();
    const [out, outerBlock] = [this.#out, this.#block];
    this.#out = [];
    this.#block = block;
    fill();
    this.#flush();
    const nodes = withoutRepeatedText(this.#out);
    this.#out = out;
    this.#block = outerBlock;
    return nodes;
  }

  visit(element: Element): void {
    const pass = this.#pass;
    if (element.hasAttribute("inert")) return;
    const display = displayOf(element, pass);
    const hiddenReason = display === "none" || display === "contents" ? undefined : hiddenBy(element, pass);
    if (display === "none" || hiddenReason || !isVisibleStyle(element, pass)) {
      if (appearsOnHover(element, pass)) this.#visitHoverOnly(element, display);
      else if (/^(?:input|select|button)$/.test(element.localName) && isAvailableToUser(element, pass))
        this.#addControl(element, roleOf(element));
      else if (hiddenReason) for (const part of shownParts(element, pass)) this.visit(part);
      else if (display !== "none") this.#visitChildren(element);
      return;
    }
    // `aria-hidden` text is left out, unless its screen-reader version is an offscreen sibling. That sibling is left
    // out, so the visible text is used.
    if (element.getAttribute("aria-hidden") === "true" && !hasOffscreenSibling(element, pass)) return;
    this.#visitShown(element, display);
  }

  #visitHoverOnly(element: Element, display: string): void {
    this.#controlsOnlyDepth++;
    this.#hoverOnlyDepth++;
    this.#visitShown(element, display === "none" ? "block" : display);
    this.#hoverOnlyDepth--;
    this.#controlsOnlyDepth--;
  }

  #visitShown(element: Element, display: string): void {
    const pass = this.#pass;
    const role = roleOf(element);
    if (isFrame(element)) {
      if (isRendered(element, pass))
        this.#add({
          ...this.#node("frame", element, withName("frame", normalizeText(nameOf(element, pass) || element.name))),
          frame: element,
        });
    } else if (
      (CONTROL_ROLES.has(role) && (role !== "listbox" || element instanceof HTMLSelectElement)) ||
      role === "canvas"
    ) {
      if (this.#hoverOnlyDepth > 0 || shouldListControl(element, pass)) this.#addControl(element, role, display);
    } else if (role === "heading") this.#addHeading(element);
    else if (element instanceof HTMLLabelElement && this.#labelsListedControl(element))
      this.#visitControlsOnly(element);
    else if (role !== "row" && isClickable(element, pass)) this.#addClickable(element);
    else if (role === "img" || role === "progressbar" || role === "meter") this.#addPicture(element, role);
    else if (element.localName === "br") this.#breakLine();
    else if (isInline(display) && !STRUCTURE.test(role)) {
      if (this.#run && hasGapBefore(element, pass)) this.#run.addText(" ");
      this.#visitChildren(element);
    } else if (display.startsWith("inline") && role === "generic" && element.childElementCount <= 1)
      this.#visitInlineBlock(element);
    else this.#addBlock(element, role);
  }

  #visitChildren(element: Element): void {
    for (const child of laidOutChildren(element, this.#pass)) {
      if (child instanceof Element) {
        if (this.#hoverOnlyDepth > 0 && displayOf(child, this.#pass) !== "none")
          this.#visitShown(child, displayOf(child, this.#pass));
        else this.visit(child);
      } else if (child instanceof Text && this.#controlsOnlyDepth === 0 && !this.#options.interactive) {
        if (!/\S/.test(child.data)) this.#run?.addText(child.data);
        else if (!hasIllegibleText(element, this.#pass)) this.#currentRun().addText(child.data);
      }
    }
  }

  /**
   * Badges and chips often have no white space between them, so spaces are added. Single letters get none, since they
   * make up a word.
   */
  #visitInlineBlock(element: Element): void {
    const gap = element.textContent.length > 1 ? " " : "";
    this.#run?.addText(gap);
    this.#visitChildren(element);
    this.#run?.addText(gap);
  }

  #visitControlsOnly(element: Element): void {
    this.#flush();
    this.#controlsOnlyDepth++;
    this.#visitChildren(element);
    this.#controlsOnlyDepth--;
  }

  #breakLine(): void {
    if (this.#isPreformatted()) this.#currentRun().addText("\n");
    else this.#flush();
  }

  #isPreformatted(): boolean {
    return this.#block.localName === "pre";
  }

  #currentRun(): TextRun {
    this.#run ??= new TextRun();
    return this.#run;
  }

  #flush(): void {
    const run = this.#run;
    if (!run) return;
    this.#run = undefined;
    if (!run.hasText) {
      for (const link of run.links) this.#out.push(this.#linkNode(link));
      return;
    }
    const links = run.links.map(({ element }) => element);
    const { words } = run;
    for (const line of run.lines(this.#isPreformatted()))
      this.#out.push({ ...this.#node("text", this.#block, line), words, links });
  }

  #linkNode({ element, ref, name }: InlineLink): OutlineNode {
    return { ...this.#node("control", element, `${ref} link ${quoted(name)}`), words: name };
  }

  #node(kind: OutlineNode["kind"], element: Element, line: string, children: OutlineNode[] = []): OutlineNode {
    return {
      kind,
      element,
      line,
      children,
      place: this.#hoverOnlyDepth > 0 ? this.#block : element,
    };
  }

  #add(node: OutlineNode): void {
    this.#flush();
    this.#out.push(node);
  }

  #ref(element: Element): string {
    return this.#options.bind ? refs.refresh(element, this.#pass) : "";
  }

  #addControl(element: Element, role: string, display: string = "block"): void {
    const pass = this.#pass;
    const name = normalizeText(nameOf(element, pass));
    const ref = this.#ref(element);
    const details = controlDetails(element, role, name, pass);
    const isLeaf = /^(?:input|select|textarea|canvas)$/.test(element.localName) || isEditingHost(element);
    const isCard = !isLeaf && NAMED_BY_CONTENT.has(role) && name.length > MAX_NAME;
    const holdsControls =
      !isLeaf &&
      (element.childElementCount > 0 || shadowOf(element) !== null) &&
      element.querySelector(CONTROL_SELECTOR) !== null;
    const extraText = isLeaf || isCard || this.#options.interactive ? "" : textBeyondLabel(element, name, pass);
    if (
      role === "link" &&
      !extraText &&
      name &&
      !details &&
      !isCard &&
      !holdsControls &&
      display.startsWith("inline") &&
      !this.#options.interactive &&
      this.#controlsOnlyDepth === 0
    ) {
      this.#currentRun().addLink({ element, ref, name });
      return;
    }
    const icon = name || isLeaf ? undefined : iconName(element);
    const near = /[\p{L}\p{N}]/u.test(name) ? "" : textBeside(element, pass);
    const words = [
      ref,
      role,
      name && quoted(name, isCard ? 80 : MAX_NAME * 5),
      icon && `icon ${quoted(icon)}`,
      near && `near ${quoted(near, 80)}`,
    ];
    const children =
      isCard || holdsControls
        ? this.collect(element, () => (isCard ? this.#visitChildren(element) : this.#visitControlsOnly(element)))
        : [];
    if (extraText) children.unshift({ ...this.#node("text", element, quoted(extraText, MAX_NAME)), words: extraText });
    this.#add({
      ...this.#node("control", element, words.filter(Boolean).join(" ") + details, children),
      words: name,
      near,
    });
  }

  /** Whether the label's text is already in the line of its control. */
  #labelsListedControl(label: HTMLLabelElement): boolean {
    const { control } = label;
    if (!control || !isAvailableToUser(control, this.#pass)) return false;
    return !control.hasAttribute("aria-label") && !control.hasAttribute("aria-labelledby")
      ? true
      : normalizeText(nameOf(control, this.#pass)).includes(shownText(label, this.#pass));
  }

  #addClickable(element: Element): void {
    const pass = this.#pass;
    if (!isRendered(element, pass) && this.#hoverOnlyDepth === 0) return;
    const ref = this.#ref(element);
    const inner = this.collect(element, () => this.#visitChildren(element));
    const isPlain =
      inner.every(({ kind, links }) => kind === "text" && !links?.length) &&
      shownText(element, pass).length <= MAX_NAME;
    const name = normalizeText(nameOf(element, pass)) || (isPlain ? shownText(element, pass) : "");
    const icon = name || !isPlain ? undefined : iconName(element);
    const near = name || !isPlain ? "" : textBeside(element, pass);
    const kind = element.getAttribute("draggable") === "true" ? "draggable" : "clickable";
    const words = [ref, kind, name && quoted(name), icon && `icon ${quoted(icon)}`, near && `near ${quoted(near, 80)}`];
    const nameHasAllText = (isPlain && name.includes(shownText(element, pass))) || element.localName === "img";
    this.#add({
      ...this.#node("control", element, words.filter(Boolean).join(" "), nameHasAllText ? [] : inner),
      words: name || icon,
    });
  }

  #addHeading(element: Element): void {
    const level = Number(element.getAttribute("aria-level")) || Number(/^h(\d)$/.exec(element.localName)?.[1] ?? 2);
    const inner = this.collect(element, () => this.#visitChildren(element));
    const [first] = inner;
    const words = maskText(shownText(element, this.#pass));
    if (this.#controlsOnlyDepth > 0) this.#out.push(...inner);
    else if (first?.kind === "text")
      this.#add({ ...first, kind: "heading", line: `heading ${level} ${first.line}`, children: inner.slice(1) });
    else if (inner.length > 0 || words) {
      const named = inner.length === 0 || (this.#options.interactive && first?.words !== words);
      this.#add({
        ...this.#node("heading", element, withName(`heading ${level}`, named ? words : ""), inner),
        words: named ? words : undefined,
      });
    }
  }

  #addPicture(element: Element, role: string): void {
    if (this.#controlsOnlyDepth > 0 || this.#options.interactive) return;
    const name = normalizeText(nameOf(element, this.#pass)) || (role === "img" ? "" : shownText(element, this.#pass));
    const value = role === "img" ? undefined : shownValue(element, this.#pass);
    if (name || role !== "img")
      this.#add({
        ...this.#node("structure", element, withName(role, name) + (value ? ` =${quoted(value)}` : "")),
        words: name,
      });
  }

  #addBlock(element: Element, role: string): void {
    const pass = this.#pass;
    const inner = this.collect(element, () => this.#visitChildren(element));
    if (inner.length === 0) return;
    const structural = STRUCTURE.test(role);
    const name = structural || NAMED_STRUCTURE.test(role) ? normalizeText(nameOf(element, pass)) : "";
    // A legend or caption is already the name.
    if (name && inner.length > 1 && inner[0]?.kind === "text" && inner[0].words === name && !inner[0].links?.length)
      inner.shift();
    if (role === "row") this.#out.push(...this.#tableRow(element, inner));
    else if (name || (structural && (inner.length > 1 || role !== "list" || inner[0]?.kind === "structure")))
      this.#out.push({ ...this.#node("structure", element, withName(role, name), inner), words: name });
    else if (inner.length > 1 && role === "listitem") this.#out.push(this.#node("structure", element, role, inner));
    else if (
      inner.length > 1 &&
      inner.length <= 20 &&
      inner.some(({ kind }) => kind === "control") &&
      inner.some(({ kind }) => kind !== "control") &&
      isRow(element, pass)
    ) {
      this.#out.push(this.#node("structure", element, "group", inner));
    } else for (const node of inner) this.#out.push(node);
  }

  #tableRow(row: Element, inner: OutlineNode[]): OutlineNode[] {
    const ref = isClickable(row, this.#pass) ? `${this.#ref(row)} ` : "";
    const label = `${ref}row${row.getAttribute("aria-selected") === "true" ? " selected" : ""}`;
    const cells = this.#options.interactive ? undefined : cellsInline(row, inner, this.#pass);
    if (cells === undefined) {
      const lines = this.#options.interactive || this.#controlsOnlyDepth > 0 ? inner : this.#linesByCell(row, inner);
      return lines.length > 1 || ref ? [this.#node("structure", row, label, lines)] : lines;
    }
    const links = inner.flatMap((node) => (node.kind === "control" ? node.element : (node.links ?? [])));
    const words = inner.map((node) => node.words).join(" ");
    return [{ ...this.#node("structure", row, `${label} ${cells}`), words, links }];
  }

  /** One line for each cell, so that the columns line up. */
  #linesByCell(row: Element, inner: OutlineNode[]): OutlineNode[] {
    const cells = cellsOf(row, inner, this.#pass);
    if (!cells || cells.length < 2) return inner;
    return cells.map(
      ({ cell, nodes }) =>
        (nodes.length === 1 && nodes[0]) || this.#node("structure", cell, nodes.length > 0 ? "cell" : '""', nodes),
    );
  }
}

function withName(role: string, name: string): string {
  return name ? `${role} ${quoted(name, MAX_NAME)}` : role;
}

/** Drops a text line that a nameless control next to it already prints as its `near` text. */
function withoutRepeatedText(nodes: OutlineNode[]): OutlineNode[] {
  if (nodes.length < 2) return nodes;
  const repeats = (node: OutlineNode, neighbour: OutlineNode | undefined): boolean =>
    neighbour?.near === node.words && (node.words?.length ?? 0) <= 80 && !node.links?.length;
  return nodes.filter(
    (node, index) =>
      node.kind !== "text" || !node.words || !(repeats(node, nodes[index - 1]) || repeats(node, nodes[index + 1])),
  );
}
