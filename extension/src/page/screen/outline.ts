import { refNumber } from "#protocol/target.ts";
import type { Box, Outline, OutlineOptions, PageValue } from "../../common/page-api.ts";
import { maskText } from "../aria/secrets.ts";
import { contentBox, frameOf, frameOwnerOf } from "../dom/frames.ts";
import { boxOf, type Pass } from "../dom/pass.ts";
import { recheckShadowRoots } from "../dom/tree.ts";
import { isOnScreen } from "../dom/visibility.ts";
import { shownFrames } from "../targets/frames.ts";
import { refs } from "../targets/refs/ref-table.ts";
import { deltaOf, refsIn } from "./delta.ts";
import { controlsOnly } from "./interactive.ts";
import type { OutlineNode } from "./node.ts";
import { outlineTree } from "./walk.ts";

/** The last outline that the agent got, which the next delta starts from, with and without its text. */
let baseline: { all: string[]; controls: () => string[] } | undefined;

/** The one before, for when the last did not reach the agent. */
let previous: typeof baseline;

export function forgetBaseline(): void {
  baseline = undefined;
  previous = undefined;
}

export function restoreBaseline(): void {
  baseline = previous;
}

export function outline(
  root: Element | undefined,
  { interactive, delta, remember, capped }: OutlineOptions,
  pass: Pass,
): Outline {
  recheckShadowRoots();
  previous = baseline;
  const tree = outlineTree(root, true, pass);
  const { places, ...whole } = flatten(interactive ? controlsOnly(tree) : tree);
  const before = delta ? (interactive ? baseline?.controls() : baseline?.all) : undefined;
  if (remember)
    baseline = { all: interactive ? linesOf(tree) : whole.lines, controls: () => linesOf(controlsOnly(tree)) };
  const changed = before && deltaOf(before, whole.lines);
  if (!changed)
    return { ...whole, onScreen: places.map((place) => Number(capped && isOnScreen(place, pass))).join("") };
  return {
    ...whole,
    lines: whole.frames.map(({ line }) => whole.lines[line] ?? ""),
    onScreen: "",
    frames: whole.frames.map(({ owner }, line) => ({ owner, line })),
    delta: changed,
  };
}

function linesOf(tree: OutlineNode[]): string[] {
  return flatten(tree).lines;
}

type Flat = Omit<Outline, "onScreen"> & { places: Element[] };

function flatten(tree: OutlineNode[]): Flat {
  const flat: Flat = { lines: [], places: [], frames: [], title: maskText(document.title), url: location.href };
  const add = ({ line, children, place, frame }: OutlineNode, indent: string): void => {
    if (frame) flat.frames.push({ line: flat.lines.length, owner: frameOwnerOf(frame) });
    flat.lines.push(indent + line);
    flat.places.push(place);
    for (const child of children) add(child, `${indent} `);
  };
  for (const node of tree) add(node, "");
  return flat;
}

export function refBoxes(pass: Pass): PageValue<"refBoxes"> {
  const plain = ({ x, y, width, height }: Box): Box => ({ x, y, width, height });
  return {
    refs: refsIn(linesOf(outlineTree(undefined, true, pass))).flatMap((ref) => {
      const element = refs.peek(refNumber(ref) ?? 0, pass);
      return element && boxOf(element, pass).width > 0 ? { ref, box: plain(boxOf(element, pass)) } : [];
    }),
    frames: shownFrames(undefined, pass).map(({ owner }) => ({
      owner,
      box: plain(contentBox(frameOf(owner.key), pass)),
    })),
  };
}
