import type { PageMessage } from "../../../common/page-messages.ts";
import type { OverlayButton } from "../../../common/ui-messages.ts";
import { MAIN_FRAME } from "../../cdp/frames.ts";
import { isRecording } from "../flows/recording.ts";
import { tabFeature } from "../tab-feature.ts";
import { errorPageOverlay } from "./error-page-overlay.ts";
import { help } from "./help.ts";
import { applyUserControl, resume } from "./user-control.ts";

/** Acts on the presses and the overlay buttons that a page reports, if they were the person's. */
export const userInput = tabFeature(({ session, lease, tab, services }) => {
  /** For each document, the number of the person's last press on its overlay. */
  const lastOverlayPress = new WeakMap<object, number>();

  function onButton(button: OverlayButton): void {
    if (button === "note") help.of(lease).latest?.askForNote();
    else if (button === "point") services.pointing.toggle(tab.id);
    else if (button === "resume") resume({ agent: session.record.clientName }, services);
    else if (button === "continue" || button === "cancel")
      services.questions.helpIn(tab.id)?.settle({ allow: button === "continue" });
    else applyUserControl(button, session, tab.id, services);
  }

  function onMessage(message: PageMessage, document: object, isMain: boolean): void {
    if (message.type === "press") {
      if (tab.presses.isOurs(message.press, isMain)) return;
      if (message.onOverlay) lastOverlayPress.set(document, message.number);
      else if (!isRecording(lease)) session.hold.noteInput(tab.id);
    } else if (message.type === "overlay-button") {
      // A screen reader clicks without a press.
      const isByPerson =
        message.afterPress === undefined
          ? !tab.presses.isAnyOutstanding
          : lastOverlayPress.get(document) === message.afterPress;
      if (isByPerson && isMain) onButton(message.button);
    }
  }

  tab.events.on("message", (message, frame) => onMessage(message, frame, frame.id === MAIN_FRAME));
  const errorPage = errorPageOverlay.of(lease);
  errorPage.onMessage((message) => onMessage(message, errorPage, true));
});
