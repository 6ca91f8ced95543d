import { type JSX, render } from "preact";
import { UI_PORT, type UiAction, type UiState } from "../../common/ui-messages.ts";
import "./page.css";
import { LANGUAGE } from "./i18n.ts";

let port: chrome.runtime.Port | undefined;

export function act(action: UiAction): void {
  port?.postMessage(action);
}

/** Renders one of the extension's pages, and renders it again whenever the worker's state changes. */
export function mount(Page: (props: { state: UiState }) => JSX.Element): void {
  document.documentElement.lang = LANGUAGE;
  port = chrome.runtime.connect({ name: UI_PORT });
  port.onMessage.addListener((state: UiState) => render(<Page state={state} />, document.body));
  port.onDisconnect.addListener(() => {
    port = undefined;
    setTimeout(() => mount(Page), 300);
  });
}
