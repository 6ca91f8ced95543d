import type { Hooks } from "./hooks.ts";

/** Keeps the page from having a worker of the whole site, or the browser, send something for it: such a request belongs to no tab. */
export function keepFromWorkers({ send: ask, wrap, signal }: Hooks): void {
  const prototypeOf = (name: string): object | undefined => Reflect.get(window, name)?.prototype;
  const refusal = (): DOMException => new DOMException("not available while an agent has this tab", "NotAllowedError");

  const replace = (
    owner: object | undefined,
    name: string,
    instead: (self: unknown, original: () => unknown) => unknown,
  ): void => wrap(owner, name, (proceed, _, self) => (ask("is-held") ? proceed() : instead(self, proceed)));
  replace(prototypeOf("ServiceWorker"), "postMessage", () => undefined);
  replace(prototypeOf("SyncManager"), "register", () => Promise.reject(refusal()));
  replace(prototypeOf("BackgroundFetchManager"), "fetch", () => Promise.reject(refusal()));
  replace(window, "fetchLater", () => ({ activated: false }));

  // A service worker would get a new tab's first request before anyone else, so such a form is sent from this tab.
  let hasServiceWorker = false;
  navigator.serviceWorker?.ready.then(() => {
    hasServiceWorker = true;
  });
  const keepInTab = (form: Element, submitter?: Element | null): void => {
    const method = submitter?.getAttribute("formmethod") ?? form.getAttribute("method") ?? "";
    const target = submitter?.getAttribute("formtarget") ?? form.getAttribute("target") ?? "";
    const isFrame =
      /^_(?:self|top|parent)$|^$/.test(target) || document.querySelector(`iframe[name="${CSS.escape(target)}"]`);
    if (!hasServiceWorker || !/^post$/i.test(method) || isFrame) return;
    submitter?.removeAttribute("formtarget");
    form.setAttribute("target", "_self");
  };
  addEventListener("submit", ({ target, submitter }) => ask("is-held") || keepInTab(target as Element, submitter), {
    capture: true,
    signal,
  });
  replace(HTMLFormElement.prototype, "submit", (form, original) => {
    keepInTab(form as Element);
    return original();
  });

  // Not every browser has shared workers, so pages look for them and do without.
  const shared = Object.getOwnPropertyDescriptor(window, "SharedWorker");
  Reflect.deleteProperty(window, "SharedWorker");
  signal.addEventListener("abort", () => shared && Object.defineProperty(window, "SharedWorker", shared));
}
