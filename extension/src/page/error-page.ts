// The overlay alone, for the browser's error page. No content script can go there, so the worker runs this over CDP.
import { ERROR_PAGE_BINDING, ERROR_PAGE_GLOBAL, type ErrorPageApi } from "../common/error-page.ts";
import type { PageMessage } from "../common/page-messages.ts";
import { overlay } from "./overlay/overlay.tsx";
import { watchPresses } from "./overlay/presses.ts";

/** Nothing tells this script when the debugger is gone, so it leaves once the worker has not shown anything for this long. */
const ORPHANED_MS = 3000;

const post = (message: PageMessage): void => Reflect.get(globalThis, ERROR_PAGE_BINDING)(JSON.stringify(message));

let shown: AbortController | undefined;
let orphanTimer: ReturnType<typeof setTimeout> | undefined;

const api: ErrorPageApi = {
  show(state): void {
    if (!shown) {
      shown = new AbortController();
      overlay.start(post, shown.signal);
      watchPresses(post, shown.signal);
      overlay.listen(shown.signal);
      // The browser holds the worker's calls back for as long as the next page takes.
      addEventListener("beforeunload", () => clearTimeout(orphanTimer), { signal: shown.signal });
    }
    overlay.show(state);
    clearTimeout(orphanTimer);
    orphanTimer = setTimeout(api.release, ORPHANED_MS);
  },
  release(): void {
    shown?.abort();
    shown = undefined;
  },
};

if (!Reflect.has(globalThis, ERROR_PAGE_GLOBAL)) Reflect.set(globalThis, ERROR_PAGE_GLOBAL, api);
