import theme from "../../ui/parts/theme.css?inline";
import { changes } from "../dom/changes.ts";
import { matches, ownElements } from "../dom/tree.ts";
import styles from "./overlay.css?inline";

/** A closed shadow root in the browser's top layer, which stays there whatever the page does to it. */
export class Layer {
  readonly host: HTMLElement;
  readonly root: ShadowRoot;
  readonly surface = Object.assign(document.createElement("div"), { className: "layer", popover: "manual" });

  constructor(tag: string, signal: AbortSignal) {
    this.host = document.createElement(tag);
    this.root = this.host.attachShadow({ mode: "closed" });
    ownElements.add(this.host);
    // A constructed sheet is not subject to the page's content security policy.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(theme + styles);
    this.root.adoptedStyleSheets = [sheet];
    this.root.append(this.surface);
    let isScheduled = false;
    // The repair is delayed, because a page that removes the overlay as soon as it is added would otherwise hang.
    const repairSoon = (): void => {
      if (isScheduled) return;
      isScheduled = true;
      setTimeout(() => {
        isScheduled = false;
        if (!signal.aborted) this.#repair();
      }, 50);
    };
    const observer = new MutationObserver(repairSoon);
    observer.observe(this.host, { attributes: true });
    observer.observe(document.documentElement ?? document, { childList: true });
    changes.subscribe(repairSoon, signal);
    // What enters the top layer last is on top.
    const raise = ({ target }: Event): void => {
      if (!(target instanceof Element && matches(target, ":popover-open,:modal") && this.host.isConnected)) return;
      this.surface.togglePopover(false);
      this.#repair();
    };
    for (const type of ["toggle", "fullscreenchange"]) addEventListener(type, raise, { capture: true, signal });
    signal.addEventListener("abort", () => {
      observer.disconnect();
      this.host.remove();
    });
    this.#repair();
  }

  #repair(): void {
    // Everything outside a modal dialog is inert, even in the top layer.
    const parent = [...document.querySelectorAll("dialog:modal")].at(-1) ?? document.documentElement;
    if (!parent) return;
    if (this.host.parentNode !== parent) parent.append(this.host);
    for (const name of this.host.getAttributeNames()) this.host.removeAttribute(name);
    this.surface.togglePopover(true);
  }
}
