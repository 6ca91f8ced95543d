import { type JSX, render } from "preact";
import { UI_PORT, type UiAction, type UiState } from "../../common/ui-messages.ts";
import "./page.css";
import { keepFocusNear, pathTo } from "./focus.ts";
import { LANGUAGE } from "./i18n.ts";

const RECONNECT_MS = 300;

let port: chrome.runtime.Port | undefined;

export function act(action: UiAction): void {
  port?.postMessage(action);
}

/** Renders one of the extension's pages, and renders it again whenever the worker's state changes. */
export function mount(Page: (props: { state: UiState }) => JSX.Element): void {
  document.documentElement.lang = LANGUAGE;
  let focusPath: Element[] = [];
  addEventListener("focusin", () => {
    focusPath = pathTo(document.activeElement);
  });
  new MutationObserver(() => keepFocusNear(focusPath)).observe(document.body, { childList: true, subtree: true });
  const connect = (): void => {
    port = chrome.runtime.connect({ name: UI_PORT });
    port.onMessage.addListener((state: UiState) => render(<Page state={state} />, document.body));
    port.onDisconnect.addListener(() => {
      port = undefined;
      setTimeout(connect, RECONNECT_MS);
    });
  };
  connect();
}
