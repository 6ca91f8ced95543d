import { TabreinError } from "#protocol/errors.ts";
import type { Box, FrameOwner, MatchCount, Point } from "../../common/page-api.ts";
import { boxOf, type Pass, queryAll, styleOf } from "../dom/pass.ts";
import { contains } from "../dom/tree.ts";
import { blockerOf, isVisibleToUser } from "../dom/visibility.ts";
import { scopesOf } from "./narrowing.ts";

export type FrameElement = HTMLIFrameElement | HTMLFrameElement;

const keys = new WeakMap<FrameElement, number>();
const elements = new Map<number, WeakRef<FrameElement>>();
const finalizer = new FinalizationRegistry((key: number) => elements.delete(key));
let lastKey = 0;
let lastNonce = "";

export function isFrame(element: Element | null): element is FrameElement {
  const tag = element?.localName;
  return (tag === "iframe" || tag === "frame") && element instanceof HTMLElement;
}

/** Windows can be compared across origins, so a window's index in its parent matches a frame to its iframe element. */
function indexIn(parent: Window, child: Window | null): number {
  for (let index = 0; index < parent.length; index++) if (parent[index] === child) return index;
  return -1;
}

export function frameOwnerOf(frame: FrameElement): FrameOwner {
  let key = keys.get(frame);
  if (key === undefined) {
    key = ++lastKey;
    keys.set(frame, key);
    elements.set(key, new WeakRef(frame));
    finalizer.register(frame, key);
  }
  return { key, index: indexIn(window, frame.contentWindow) };
}

export function frameOf(key: number): FrameElement {
  const frame = elements.get(key)?.deref();
  if (frame?.isConnected) return frame;
  throw new TabreinError("not_found", "the frame has left the page", "take a snapshot");
}

export function shownFrames(within: string | undefined, pass: Pass): MatchCount["frames"] {
  const frames = queryAll("iframe,frame", pass)
    .filter(isFrame)
    .filter((frame) => isVisibleToUser(frame, pass) && !blockerOf(frame, pass));
  const scopes = frames.length > 0 && within !== undefined ? scopesOf(within, pass) : [];
  return frames.map((frame) => ({
    owner: frameOwnerOf(frame),
    inside: scopes.some((scope) => contains(scope, frame)),
  }));
}

/** Where the frame's own viewport is, and by how much the page has scaled it. */
export function contentBox(frame: FrameElement, pass: Pass): Box & { scale: number } {
  const { x, y, width } = boxOf(frame, pass);
  const { paddingLeft, paddingTop } = styleOf(frame, pass);
  const scale = frame.offsetWidth > 0 && Math.abs(width - frame.offsetWidth) > 1 ? width / frame.offsetWidth : 1;
  return {
    x: x + (frame.clientLeft + Number.parseFloat(paddingLeft)) * scale,
    y: y + (frame.clientTop + Number.parseFloat(paddingTop)) * scale,
    width: frame.clientWidth * scale,
    height: frame.clientHeight * scale,
    scale,
  };
}

export function outOfFrame(frame: FrameElement, { x, y }: Point, pass: Pass): Point & { scale: number } {
  const { x: left, y: top, scale } = contentBox(frame, pass);
  return { x: left + x * scale, y: top + y * scale, scale };
}

export function intoFrame(frame: FrameElement, { x, y }: Point, pass: Pass): Point {
  const { x: left, y: top, scale } = contentBox(frame, pass);
  return { x: (x - left) / scale, y: (y - top) / scale };
}

const NONCE_PREFIX = "tabrein-frame:";

/** A frame inside a shadow root has no index, so its parent sends it a nonce instead. */
export function sendFrameNonce(key: number, nonce: string): void {
  frameOf(key).contentWindow?.postMessage(NONCE_PREFIX + nonce, "*");
}

export function listenForFrameNonce(signal: AbortSignal): void {
  const onMessage = (event: MessageEvent): void => {
    if (event.source !== parent || typeof event.data !== "string" || !event.data.startsWith(NONCE_PREFIX)) return;
    lastNonce = event.data.slice(NONCE_PREFIX.length);
    event.stopImmediatePropagation();
  };
  if (parent !== window) addEventListener("message", onMessage, { capture: true, signal });
}

export function framePosition(): { index: number; nonce: string } {
  return { index: indexIn(parent, window), nonce: lastNonce };
}
