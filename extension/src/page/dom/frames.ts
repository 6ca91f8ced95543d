import { TabreinError } from "#protocol/errors.ts";
import type { Point } from "../../common/input.ts";
import type { Box, FrameOwner } from "../../common/page-api.ts";
import { boxOf, type Pass, styleOf } from "./pass.ts";
import { matches } from "./tree.ts";

export type FrameElement = HTMLIFrameElement | HTMLFrameElement | HTMLObjectElement | HTMLEmbedElement;

const keys = new WeakMap<FrameElement, number>();
const elements = new Map<number, WeakRef<FrameElement>>();
const finalizer = new FinalizationRegistry((key: number) => elements.delete(key));
let lastKey = 0;
let lastNonce = "";

export function isFrame(element: Element | null): element is FrameElement {
  const tag = element?.localName;
  if (tag === "embed" || tag === "object") return windowOf(element as FrameElement) !== null;
  return (tag === "iframe" || tag === "frame") && element instanceof HTMLElement;
}

/** An `<embed>` does not tell its window. Those of other origins are matched to the other origins' windows by order. */
function windowOf(frame: FrameElement): Window | null {
  if (!(frame instanceof HTMLEmbedElement)) return frame.contentWindow ?? null;
  const windows = Array.from({ length: window.length }, (_, index) => window[index] as Window);
  const isForeign = (child: Window): boolean => Object.getPrototypeOf(child) === null;
  const own = (embed: Element): Window | undefined =>
    windows.find((child) => !isForeign(child) && child.frameElement === embed);
  const taken = [...document.querySelectorAll<HTMLIFrameElement>("iframe,frame,object")].map(
    (other) => other.contentWindow,
  );
  const free = windows.filter((child) => isForeign(child) && !taken.includes(child));
  const embeds = [...document.embeds].filter((embed) => !own(embed) && embed.checkVisibility());
  return own(frame) ?? (free.length === embeds.length ? free[embeds.indexOf(frame)] : undefined) ?? null;
}

/** Windows can be compared across origins, so a window's index in its parent matches a frame to its iframe element. */
export function indexIn(parent: Window, child: Window | null): number {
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
  return { key, index: indexIn(window, windowOf(frame)), isBlob: matches(frame, "[src^='blob:']") };
}

export function frameOf(key: number): FrameElement {
  const frame = elements.get(key)?.deref();
  if (frame?.isConnected) return frame;
  throw new TabreinError("not_found", "the frame has left the page", "take a snapshot");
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
  windowOf(frameOf(key))?.postMessage(NONCE_PREFIX + nonce, "*");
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
