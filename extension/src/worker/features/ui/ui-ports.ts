import { UI_PORT, type UiAction } from "../../../common/ui-messages.ts";
import { onStateChange } from "../../base/state-changes.ts";
import type { WhenReady } from "../../base/when-ready.ts";
import { bringForward } from "../person/in-front.ts";
import { toggleHold } from "../person/user-control.ts";
import type { Services } from "../services.ts";
import { overlay } from "./overlay.ts";
import { act } from "./ui-actions.ts";
import { Viewer } from "./viewer.ts";
import { uiState, updateBadge } from "./views.ts";

const REFRESH_MS = 100;

/** Keeps all that the person sees up to date, and does what they ask. It has to be called as the worker starts. */
export function serveUi(whenReady: WhenReady<Services>): void {
  const ports = new Map<chrome.runtime.Port, Viewer>();

  chrome.runtime.onConnect.addListener((port) => {
    if (port.name !== UI_PORT) return;
    // A page script has the origin of its page.
    if (port.sender?.origin !== location.origin) return port.disconnect();
    ports.set(port, new Viewer(port));
    port.onDisconnect.addListener(() => ports.delete(port));
    port.onMessage.addListener((action: UiAction) => whenReady((services) => act(action, services)));
    whenReady((services) => ports.get(port)?.show(uiState(services), services));
  });

  onStateChange(REFRESH_MS, () =>
    whenReady((services) => {
      if (ports.size > 0) {
        const state = uiState(services);
        for (const viewer of ports.values()) viewer.show(state, services);
      }
      for (const session of services.sessions.all)
        for (const lease of session.leases.values()) overlay.of(lease).update();
      updateBadge(services);
    }),
  );

  chrome.commands.onCommand.addListener((name, tab) =>
    whenReady((services) => (name === "point" ? services.pointing.toggle(tab?.id) : toggleHold(tab?.id, services))),
  );
  chrome.windows.onRemoved.addListener((windowId) => whenReady(({ questions }) => questions.windowClosed(windowId)));
  chrome.notifications.onClicked.addListener((id) =>
    whenReady(({ questions }) => {
      const question = questions.get(id)?.question;
      return question?.kind === "help" && bringForward(question.tabId);
    }),
  );
}
