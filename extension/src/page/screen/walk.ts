import { isAvailableToUser, shouldListControl } from "../aria/available.ts";
import { isClickable } from "../aria/clickable.ts";
import { drawingOf } from "../aria/drawn-text.ts";
import { editorsIn, FACED_SELECTOR, faceOf } from "../aria/face.ts";
import { iconName, ligatureOf, titleOfIcon } from "../aria/icons.ts";
import { nameOf } from "../aria/name.ts";
import { CONTROL_ROLES, CONTROL_SELECTOR, isEditingHost, NAMED_BY_CONTENT, roleOf } from "../aria/roles.ts";
import { maskText } from "../aria/secrets.ts";
import { shownValue, stateWords } from "../aria/states.ts";
import { isFrame } from "../dom/frames.ts";
import { generatedText, type Pseudo } from "../dom/generated.ts";
import { hiddenBy, shownParts } from "../dom/hidden-by.ts";
import { mathText } from "../dom/math.ts";
import { boxOf, displayOf, isVisibleStyle, type Pass, perPass, styleOf } from "../dom/pass.ts";
import { appearsOnHover, mayHaveGeneratedText } from "../dom/style-rules.ts";
import { hasGapBefore, isInline, laidOutChildren, normalizeText, shownText } from "../dom/text.ts";
import { childrenOf, contains, parentOf, shadowOf } from "../dom/tree.ts";
import { hasIllegibleText, isRendered, isVisibleToUser } from "../dom/visibility.ts";
import { drawnStates, isStruck } from "../structure/drawn-state.ts";
import { hasWords, labelOf, shownNameOf, textBeside } from "../structure/labels.ts";
import { isDialogBox, modalOf } from "../structure/layers.ts";
import { isRow } from "../structure/rows.ts";
import { refs } from "../targets/refs/ref-table.ts";
import { blockNodes, STRUCTURE, withNumbersJoined, withoutRepeatedText } from "./blocks.ts";
import {
  controlDetails,
  drawnOptions,
  isCutShort,
  linkNode,
  listedOptions,
  looksOf,
  MAX_NAME,
  quoted,
  SHOWS_ALL,
  shareOfBar,
  textBeyondName,
  withName,
} from "./lines.ts";
import { nodeOf, noteOn, type OutlineNode } from "./node.ts";
import type { Reach } from "./reach.ts";
import { asOneLine } from "./row-line.ts";
import { CELL_ROLES, isUsableCell, rowNodes } from "./table-row.ts";
import { TextRun } from "./text-run.ts";

/** The browser's own parser nests no deeper. A script can, until the walk's stack overflows. */
const MAX_DEPTH = 512;

/** A wrapper up to this height around one control is part of that control. */
const MAX_WRAPPER_HEIGHT = 60;

/** The page cuts a text short that is longer than its box. A look does so too, from this length on. */
const MAX_CUT_TEXT = 60;

/** A clickable with this many texts is a row. With fewer, they are its name. */
const MIN_ROW_TEXTS = 4;

interface WalkOptions {
  /** Only this part of the page. */
  root?: Element;
  /** What stands in the place of each ref, for a reading that is to hand none out. */
  standIn?: string;
  /** Only what is near the screen. */
  reach?: Reach;
}

/** What a person sees in the document. While a modal dialog is open, that is the dialog alone. */
export function outlineTree(options: WalkOptions, pass: Pass): OutlineNode[] {
  const { root } = options;
  const starts = root ? [faceOf(root, pass) ?? root] : modalOf(document, pass)?.layers;
  const around = root && parentOf(starts?.[0] ?? root);
  if (around && !isVisibleToUser(starts?.[0] ?? root, pass) && !isVisibleToUser(around, pass)) return [];
  const whole = document.body ?? document.documentElement;
  return (starts ?? (whole ? [whole] : [])).flatMap((start) => new Walk(options, pass).from(start));
}

class Walk {
  readonly #root: Element | undefined;
  readonly #standIn: string | undefined;
  readonly #reach: Reach | undefined;
  readonly #pass: Pass;
  #out: OutlineNode[] = [];
  #run: TextRun | undefined;
  /** The block element that contains the current text run. */
  #block: Element = document.documentElement;
  #depth = 0;
  /** Above 0, text is left out and controls are still shown. */
  #controlsOnlyDepth = 0;
  /** Above 0 inside an element that is shown only on hover. */
  #hoverOnlyDepth = 0;
  /** Elements that an earlier line already stands for. */
  readonly #covered = new Set<Element>();

  constructor({ root, standIn, reach }: WalkOptions, pass: Pass) {
    this.#reach = reach;
    this.#root = root;
    this.#standIn = standIn;
    this.#pass = pass;
  }

  from(start: Element): OutlineNode[] {
    return this.#collect(start, () => this.#visit(start));
  }

  /** The nodes that `fill` adds, as the content of one block. */
  #collect(block: Element, fill: () => void): OutlineNode[] {
    this.#flush();
    const [out, outerBlock] = [this.#out, this.#block];
    this.#out = [];
    this.#block = block;
    fill();
    this.#flush();
    const nodes = /^(?:heading|row)$/.test(roleOf(block)) ? this.#out : withoutRepeatedText(this.#out);
    this.#out = out;
    this.#block = outerBlock;
    return nodes;
  }

  #contentOf(element: Element): OutlineNode[] {
    return this.#collect(element, () => this.#visitChildren(element));
  }

  #visit(element: Element): void {
    const pass = this.#pass;
    if (element.hasAttribute("inert") || this.#covered.has(element)) return;
    const display = displayOf(element, pass);
    if (display === "none" || hiddenBy(element, pass) || !isVisibleStyle(element, pass))
      this.#visitHidden(element, display);
    else if (element.getAttribute("aria-hidden") !== "true") this.#visitShown(element, display);
    else if (display.startsWith("inline")) this.#visitShown(element, display);
    else this.#addAll(withNumbersJoined(this.#collect(element, () => this.#visitShown(element, display))));
  }

  #visitHidden(element: Element, display: string): void {
    const pass = this.#pass;
    if (appearsOnHover(element, pass)) this.#visitHoverOnly(element, display);
    else if (/^(?:input|select|button|textarea)$/.test(element.localName) && isAvailableToUser(element, pass))
      this.#addControl(element, roleOf(element));
    else if (display === "none") return;
    else if (!hiddenBy(element, pass)) this.#visitChildren(element);
    else {
      for (const part of shownParts(element, pass)) this.#visit(part);
      for (const control of element.querySelectorAll(FACED_SELECTOR))
        if (faceOf(control, pass) && !contains(element, faceOf(control, pass) ?? null))
          this.#addControl(control, roleOf(control));
    }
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
    const editorField = display === "inline" ? undefined : editorsIn(element.getRootNode(), pass).get(element);
    if (editorField) this.#addEditor(editorField, element);
    else if (isFrame(element)) {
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
    else if (element instanceof HTMLLabelElement && labelsListedControl(element, pass))
      this.#visitControlsOnly(element);
    else if (CELL_ROLES.test(role) && isUsableCell(element, pass)) this.#addCell(element, role);
    else if (role !== "row" && !isDialogBox(element, pass) && isClickable(element, pass)) this.#addClickable(element);
    else if (role === "img" || role === "progressbar" || role === "meter") this.#addPicture(element, role);
    else if (element.localName === "math") this.#addText(mathText(element, pass), element);
    else if (this.#addDrawing(element, role)) return;
    else if (element.localName === "br") this.#breakLine();
    else if (isInline(display) && !STRUCTURE.test(role)) {
      if (this.#run && hasGapBefore(element, pass) && !keepsSpacesIn(element, pass)) this.#run.addGap();
      this.#visitChildren(element);
    } else if (display.startsWith("inline") && role === "generic" && element.childElementCount <= 1)
      this.#visitInlineBlock(element);
    else this.#addBlock(element, role);
  }

  #visitChildren(element: Element): void {
    const pass = this.#pass;
    if (this.#depth >= MAX_DEPTH) {
      this.#add(noteOn(element, `what is nested deeper than ${MAX_DEPTH} elements is left out; \`get-html\` has it`));
      return;
    }
    this.#depth++;
    const hasGenerated = this.#controlsOnlyDepth === 0 && mayHaveGeneratedText(element, pass);
    if (hasGenerated) this.#addGenerated(element, "::before");
    const children = laidOutChildren(element, pass);
    const isStruckOut =
      this.#controlsOnlyDepth === 0 &&
      children.some((child) => child instanceof Text && /\S/.test(child.data)) &&
      isStruck(element, pass) &&
      !hasIllegibleText(element, pass);
    if (isStruckOut) this.#currentRun().addText("~~");
    for (const child of this.#reach?.among(children) ?? children) {
      if (child instanceof Text) this.#addText(child.data, element);
      else if (!(child instanceof Node)) this.#add({ ...noteOn(child.first, "far from the screen"), unread: child });
      else if (!(child instanceof Element)) continue;
      else if (this.#hoverOnlyDepth > 0 && displayOf(child, pass) !== "none")
        this.#visitShown(child, displayOf(child, pass));
      else this.#visit(child);
    }
    if (isStruckOut) this.#currentRun().addText("~~");
    if (hasGenerated) this.#addGenerated(element, "::after");
    this.#depth--;
  }

  #addText(text: string, parent: Element): void {
    if (this.#controlsOnlyDepth > 0) return;
    const isBlank = !/\S/.test(text);
    if (!isBlank && hasIllegibleText(parent, this.#pass)) return;
    const keepsSpaces = /^\s|\s\s|[\t\n]/.test(text) && keepsSpacesIn(parent, this.#pass);
    if (!isBlank || keepsSpaces) this.#currentRun().addText(text, keepsSpaces);
    else this.#run?.addGap();
  }

  #addGenerated(element: Element, pseudo: Pseudo): void {
    const text = generatedText(element, pseudo, this.#pass);
    if (text) this.#currentRun().addText(text);
  }

  /**
   * Badges and chips often have no white space between them, so spaces are added. Single letters get none, since they
   * make up a word.
   */
  #visitInlineBlock(element: Element): void {
    const isWord = element.textContent.length !== 1 && !keepsSpacesIn(element, this.#pass);
    if (isWord) this.#run?.addGap();
    this.#visitChildren(element);
    if (isWord) this.#run?.addGap();
  }

  #visitControlsOnly(element: Element): void {
    this.#flush();
    this.#controlsOnlyDepth++;
    this.#visitChildren(element);
    this.#controlsOnlyDepth--;
  }

  #breakLine(): void {
    if (this.#block.localName === "pre") this.#currentRun().addText("\n", true);
    else this.#flush();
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
      for (const link of run.links) this.#out.push(linkNode(link));
      return;
    }
    const { words } = run;
    const isCut = words.length > MAX_CUT_TEXT + 10 && run.links.length === 0 && isCutShort(this.#block, this.#pass);
    for (const { line, links } of run.lines())
      this.#out.push({
        ...this.#node("text", this.#block, line),
        words,
        links,
        short: isCut ? quoted(words, MAX_CUT_TEXT) : undefined,
      });
  }

  #node(kind: OutlineNode["kind"], element: Element, line: string, children: OutlineNode[] = []): OutlineNode {
    const node = nodeOf(kind, element, line, children);
    return this.#hoverOnlyDepth > 0 ? { ...node, place: this.#block } : node;
  }

  #add(node: OutlineNode): void {
    this.#flush();
    this.#out.push(node);
  }

  #addAll(nodes: OutlineNode[]): void {
    for (const node of nodes) this.#add(node);
  }

  #ref(element: Element): string {
    return this.#standIn ?? refs.refresh(element, this.#pass);
  }

  #addControl(element: Element, role: string, display: string = "block"): void {
    const pass = this.#pass;
    const name = shownNameOf(element, pass);
    const ref = this.#ref(element);
    const isRoot = element === this.#root;
    const details =
      controlDetails(element, role, name, isRoot, pass) + looksOf(element, pass) + drawnOptions(element, isRoot, pass);
    const isLeaf = /^(?:input|select|textarea|canvas)$/.test(element.localName) || isEditingHost(element);
    const holdsControls =
      !isLeaf &&
      (element.childElementCount > 0 || shadowOf(element) !== null) &&
      (element.querySelector(CONTROL_SELECTOR) !== null || (role !== "link" && hasClickableIcon(element, pass)));
    const extraText = isLeaf ? "" : textBeyondName(element, name, pass);
    const isCard =
      (!isLeaf && NAMED_BY_CONTENT.has(role) && name.length > MAX_NAME) ||
      extraText.length > (holdsControls ? 0 : MAX_NAME);
    const isPlainLink = role === "link" && name && !extraText && !details && !isCard && !holdsControls;
    if (isPlainLink && display.startsWith("inline") && this.#controlsOnlyDepth === 0) {
      this.#currentRun().addLink({ element, ref, name });
      return;
    }
    const isWordless = !hasWords(name + extraText);
    const icon = isWordless && !isLeaf ? iconName(element, pass) : undefined;
    const near = isWordless && !icon && role !== "canvas" ? textBeside(faceOf(element, pass) ?? element, pass) : "";
    const shownName = name && quoted(name, isCard && name.length > MAX_NAME ? 80 : MAX_NAME * 5);
    let children: OutlineNode[] = [];
    if (isCard) children = this.#contentOf(element);
    else if (holdsControls) children = this.#collect(element, () => this.#visitControlsOnly(element));
    else if (extraText) children = [{ ...this.#node("text", element, quoted(extraText)), words: extraText }];
    else if (element instanceof HTMLSelectElement && role === "listbox") children = this.#optionsOf(element);
    this.#add({
      ...this.#control(element, [ref, role, shownName], { icon, near, details }, children),
      words: name || icon,
      links: isPlainLink && !near ? [{ element, ref, name }] : undefined,
    });
  }

  #control(
    element: Element,
    start: string[],
    { icon, near, details }: { icon?: string; near: string; details: string },
    children: OutlineNode[],
  ): OutlineNode {
    const named = [...start, icon && `icon ${quoted(icon)}`].filter(Boolean).join(" ");
    const line = `${named}${near && ` near ${quoted(near, 80)}`}${details}`;
    const isWordless = this.#hoverOnlyDepth > 0 || !hasWords(element.textContent) || icon !== undefined;
    return {
      ...this.#node("control", element, line, children),
      near,
      bare: near ? named + details : undefined,
      isWordless,
    };
  }

  /** An icon or a bar that is no control. Tells whether the element is one. */
  #addDrawing(element: Element, role: string): boolean {
    if (element.childElementCount > 1 || !/^(?:generic|none|emphasis|cell)$/.test(role)) return false;
    const pass = this.#pass;
    const [title, ligature, share] = [titleOfIcon(element), ligatureOf(element, pass), shareOfBar(element, pass)];
    if (!title && !ligature && !share) return false;
    if (this.#controlsOnlyDepth > 0 || !isRendered(element, pass)) return !title;
    // Beside other words, an icon font's picture is an ornament.
    if (!title && ligature && hasWords(element.parentElement?.textContent.replace(ligature, "") ?? "")) return true;
    const words = title || ligature || "";
    const line = share
      ? `bar ${share}`
      : `icon ${quoted(`${ligature ? "" : shownText(element, pass)} ${words}`.trim(), 80)}`;
    this.#add({ ...this.#node("structure", element, line), words });
    return true;
  }

  #optionsOf(select: HTMLSelectElement): OutlineNode[] {
    const { listed, rest } = listedOptions(select, select === this.#root);
    const nodes = listed.map((option) => {
      const line = `${this.#ref(option)} option ${quoted(option.label, MAX_NAME)}${option.selected ? " selected" : ""}`;
      return { ...nodeOf("control", option, line), place: select, words: option.label };
    });
    return rest ? [...nodes, noteOn(select, `${rest}; ${SHOWS_ALL}`)] : nodes;
  }

  /** The text that an editor draws is its field's value. What else it shows, such as line numbers, comes below. */
  #addEditor(field: Element, face: Element): void {
    const [node] = this.#collect(face, () => this.#addControl(field, "textbox"));
    const blocks = drawingOf(field, this.#pass)?.blocks;
    // Canvases are layers of one picture, which matters only if the text is in it.
    const layers = [...face.querySelectorAll("canvas")].slice(0, blocks ? undefined : -1);
    for (const part of [field, ...face.querySelectorAll("textarea[aria-hidden]"), ...layers, ...(blocks ?? [])])
      this.#covered.add(part);
    if (node) this.#add({ ...node, place: face, children: withNumbersJoined(this.#contentOf(face)) });
  }

  /** A cell that holds only controls is used through those. */
  #addCell(cell: Element, role: string): void {
    const ref = cell.querySelector(CONTROL_SELECTOR) ? undefined : this.#ref(cell);
    const inner = this.#contentOf(cell);
    const states = stateWords(cell);
    const isUsedThroughControls = !ref && inner.length > 0 && inner.every(({ kind }) => kind === "control");
    if (isUsedThroughControls && !states.some((state) => state.startsWith("sorted"))) {
      this.#addAll(inner);
      return;
    }
    const label = inner.length === 1 && / clickable ("[^"]*")$/.exec(inner[0]?.line ?? "")?.[1];
    const text = inner[0]?.kind === "text" || label ? inner.shift() : undefined;
    const line = [ref ?? this.#ref(cell), role, label || (text?.line ?? (inner.length === 0 && '""')), ...states];
    const node = this.#node("control", cell, line.filter(Boolean).join(" "), inner);
    this.#add({ ...node, words: text?.words, links: text?.links });
  }

  #addClickable(element: Element): void {
    const pass = this.#pass;
    if (!isRendered(element, pass) && this.#hoverOnlyDepth === 0) return;
    const ref = this.#ref(element);
    const inner = this.#contentOf(element);
    const isDraggable = element.getAttribute("draggable") === "true";
    const isWrapper = inner.length === 1 && inner[0]?.kind === "control" && !isDraggable;
    if (isWrapper && boxOf(element, pass).height <= MAX_WRAPPER_HEIGHT && standsFor(inner[0], element, pass)) {
      this.#addAll(inner);
      return;
    }
    const parts = inner.flatMap((node) => node.row?.parts.map((part) => part.node) ?? node);
    const isPicture = ({ line }: OutlineNode): boolean => line.startsWith("icon ") && parts.length === 1;
    const text = parts.every((part) => (part.kind === "text" && !part.links?.length) || isPicture(part))
      ? parts.map((part) => (isPicture(part) ? "" : part.words)).join(" ")
      : undefined;
    const isPlain =
      text !== undefined && text.length <= MAX_NAME && (parts.length < MIN_ROW_TEXTS || !isRow(element, pass));
    // What is shown only on hover has no lines of text.
    const name = shownNameOf(element, pass) || (isPlain ? text || labelOf(element, pass) : "");
    const isWordless = isPlain && !hasWords(name);
    const kind = isDraggable ? "draggable" : "clickable";
    const details = looksOf(element, pass);
    const hasAllText =
      (isPlain && (name.includes(text) || (name !== "" && !hasWords(text)))) || element.localName === "img";
    const head = `${ref} ${kind === "clickable" && isRow(element, pass) ? "row" : kind}${details}`.trimStart();
    const row = !name && !hasAllText && asOneLine(element, head, inner, pass);
    const icon = isWordless ? iconName(element, pass) : undefined;
    const near = isWordless && !icon ? textBeside(element, pass) : "";
    const control = (): OutlineNode =>
      this.#control(
        element,
        [ref, kind, name && quoted(name)],
        { icon, near, details: details + drawnOptions(element, element === this.#root, pass) },
        hasAllText ? [] : inner,
      );
    this.#add(row || { ...control(), words: name || icon });
  }

  #addHeading(element: Element): void {
    const level = Number(element.getAttribute("aria-level")) || Number(/^h(\d)$/.exec(element.localName)?.[1] ?? 2);
    const inner = this.#contentOf(element);
    const [first] = inner;
    const words = inner.length > 0 ? "" : maskText(shownText(element, this.#pass));
    if (this.#controlsOnlyDepth > 0) this.#addAll(inner);
    else if (first?.kind === "text")
      this.#add({ ...first, kind: "heading", line: `heading ${level} ${first.line}`, children: inner.slice(1) });
    else if (first || words)
      this.#add({ ...this.#node("heading", element, withName(`heading ${level}`, words), inner), words });
  }

  /** A drawing's own text, such as the labels of a chart, comes below it. */
  #addPicture(element: Element, role: string): void {
    if (this.#controlsOnlyDepth > 0) return;
    const name = normalizeText(nameOf(element, this.#pass));
    const value = role === "img" ? undefined : shownValue(element, this.#pass);
    const hasFallback = /^(?:progress|meter)$/.test(element.localName);
    const inner = hasFallback || name.includes(shownText(element, this.#pass)) ? [] : this.#contentOf(element);
    if (!name && role === "img") this.#addAll(inner);
    else
      this.#add({
        ...this.#node("structure", element, withName(role, name) + (value ? ` =${quoted(value)}` : ""), inner),
        words: name,
      });
  }

  #addBlock(element: Element, role: string): void {
    const pass = this.#pass;
    const inner = this.#contentOf(element);
    if (inner.length === 0) return;
    if (role !== "row") this.#addAll(blockNodes(element, role, inner, () => this.#ref(element), pass));
    else if (this.#controlsOnlyDepth > 0) this.#addAll(inner);
    else {
      const ref = isClickable(element, pass) && this.#ref(element);
      const head = [ref, "row", element.ariaSelected === "true" && "selected", ...drawnStates(element, pass)];
      this.#addAll(rowNodes(element, head.filter(Boolean).join(" "), inner, pass));
    }
  }
}

/** Whether the label's text is already in the line of its control. */
const labelsListedControl = perPass((label: Element, pass): boolean => {
  const { control } = label as HTMLLabelElement;
  if (!control || !isAvailableToUser(control, pass)) return false;
  const isNamedByIt =
    !control.hasAttribute("aria-label") &&
    !control.hasAttribute("aria-labelledby") &&
    !label.querySelector("[aria-hidden=true]");
  return isNamedByIt || normalizeText(nameOf(control, pass)).includes(shownText(label, pass));
});

function keepsSpacesIn(element: Element, pass: Pass): boolean {
  return /^(?:preserve|break-spaces)$/.test(styleOf(element, pass).whiteSpaceCollapse);
}

/** As the cross of a chip. */
function hasClickableIcon(control: Element, pass: Pass): boolean {
  return childrenOf(control).some((child) => child instanceof SVGElement && isClickable(child, pass));
}

/** Whether a click on the wrapper is meant for the control. A row with a check box, or a chip with a button, is more. */
function standsFor(node: OutlineNode | undefined, wrapper: Element, pass: Pass): boolean {
  if (!node) return false;
  const text = shownText(wrapper, pass);
  return (
    (text === shownText(node.element, pass) || node.words?.includes(text) === true) &&
    (roleOf(node.element) !== "button" || boxOf(node.element, pass).width >= boxOf(wrapper, pass).width / 2)
  );
}
