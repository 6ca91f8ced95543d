/** Answers the page script's question of what its custom elements are: see `page/aria/internals.ts`. */
import type { Protocol } from "devtools-protocol";
import type { Internals } from "../../common/page-messages.ts";
import { inBackground } from "../base/progress.ts";
import { RESPONSE_MS } from "../cdp/frame.ts";
import { tabFeature } from "./tab-feature.ts";

const CONTROL_ROLE = /^(?:button|checkbox|combobox|menuitem\w*|option|radio|slider|spinbutton|switch|tab)$/;

function internalsIn(node: Protocol.Accessibility.AXNode | undefined): Internals | null {
  const role = String(node?.role?.value);
  if (!node || !CONTROL_ROLE.test(role)) return null;
  const states = (node.properties ?? []).map(({ name, value }) => [name, String(value.value)]);
  return { role, name: String(node.name?.value ?? ""), states: Object.fromEntries(states) };
}

export const customControls = tabFeature(({ tab }) => {
  tab.events.on("message", async (message, frame) => {
    if (message.type !== "read-internals") return;
    const answers = await inBackground(RESPONSE_MS, async (progress) => {
      const elements = await tab.runtime.askedElements(message.nonce, progress);
      const trees = elements.map(({ objectId, sessionId }) =>
        tab.cdp.post("Accessibility.getPartialAXTree", { objectId, fetchRelatives: false }, sessionId),
      );
      return (await Promise.all(trees)).map(({ nodes }) => internalsIn(nodes[0]));
    });
    frame.post({ type: "internals", answers: answers ?? [] });
  });
});
