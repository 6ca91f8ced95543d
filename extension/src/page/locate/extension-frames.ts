import { type Pass, queryAll } from "../dom/pass.ts";
import { isFrame } from "./frames.ts";

const ATTACH_MS = 1000;

let quiet = new AbortController();

/**
 * While another extension's frame is in a tab, the browser keeps the debugger out of it. Attaching again gives the
 * page its focus back, on which a password manager would put its frame back. So until the next call, nobody hears of that.
 */
export function removeExtensionFrames(pass: Pass): number {
  const foreign = queryAll("iframe", pass).filter(
    (frame) => isFrame(frame) && frame.src.startsWith("chrome-extension://"),
  );
  for (const frame of foreign) frame.remove();
  const signal = AbortSignal.any([quiet.signal, AbortSignal.timeout(ATTACH_MS)]);
  for (const type of ["focus", "focusin", "blur", "focusout"])
    addEventListener(type, (event) => event.stopImmediatePropagation(), { capture: true, signal });
  return foreign.length;
}

export function letFocusEventsThrough(): void {
  quiet.abort(null);
  quiet = new AbortController();
}
