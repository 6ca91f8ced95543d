import { type Pass, queryAll } from "./pass.ts";

const ATTACH_MS = 1000;

let focusBlocking = new AbortController();

/**
 * Chromium does not let the debugger attach to a tab that contains another extension's iframe. Attaching again
 * refocuses the page, which would make a password manager put its iframe back. So focus events are blocked until the
 * worker's next call.
 */
export function removeExtensionFrames(pass: Pass): number {
  const foreign = queryAll("iframe", pass).filter(
    (frame) => frame instanceof HTMLIFrameElement && frame.src.startsWith("chrome-extension://"),
  );
  for (const frame of foreign) frame.remove();
  const signal = AbortSignal.any([focusBlocking.signal, AbortSignal.timeout(ATTACH_MS)]);
  for (const type of ["focus", "focusin", "blur", "focusout"])
    addEventListener(type, (event) => event.stopImmediatePropagation(), { capture: true, signal });
  return foreign.length;
}

export function letFocusEventsThrough(): void {
  focusBlocking.abort(null);
  focusBlocking = new AbortController();
}
