import { TabreinError } from "#protocol/errors.ts";
import type { Target } from "#protocol/target.ts";
import { plural } from "#protocol/text.ts";
import { TIMES } from "#protocol/times.ts";
import { isNotYet } from "../../common/page-api.ts";
import { type Frame, FrameGone } from "../cdp/frame.ts";
import { aimAtFocus } from "./aim.ts";
import type { TabContext } from "./context.ts";
import { type Delivered, deliver } from "./deliver.ts";
import { attemptStep } from "./locate.ts";

/**
 * Sends keys one by one, each when the page is ready for it. When one has moved the focus into another frame, the rest is
 * aimed and confirmed there.
 */
export async function sendKeys(
  context: TabContext,
  target: Target | undefined,
  { count, text, isReadBack }: { count: number; text?: string[]; isReadBack?: boolean },
  sendKey: (index: number) => Promise<void>,
): Promise<Delivered> {
  const { tab, progress } = context;
  const { documents } = tab.navigation;
  let sent = 0;
  const heldBack = (why: string, code: "stale_ref" | "value_rejected"): TabreinError =>
    new TabreinError(
      code,
      `${why}, and the last ${plural(count - sent, text ? "character" : "key")} were held back`,
      "take a snapshot",
    );
  const sendWhileIn = async (frame: Frame): Promise<void> => {
    const first = sent;
    do {
      await sendKey(sent++);
      if (frame.delivery.verdict === "missed") {
        sent = first;
        return;
      }
      if (sent === count) return;
      const state = await frame.callUnchecked("readyForKey", { character: text?.[sent] }, progress).catch((error) => {
        if (!(error instanceof FrameGone)) throw error;
      });
      // The rest must not go to whatever the next page has focused.
      if (!state || tab.navigation.documents !== documents)
        throw heldBack("the page was replaced meanwhile", "stale_ref");
      if (state === "full") throw heldBack("the field is full", "value_rejected");
      if (state === "left") return;
    } while (frame.delivery.verdict !== "cut");
  };
  const sendFrom = (start: Target | undefined): Promise<Delivered> =>
    deliver(context, start, async () => {
      const args = { typing: text !== undefined, text: isReadBack && sent === 0 ? text?.join("") : undefined };
      const found = await (start ? attemptStep(context, start, "focus", args) : aimAtFocus(context, args));
      return isNotYet(found) ? found : { ...found, send: () => sendWhileIn(found.frame) };
    });
  const delivered = await sendFrom(target);
  while (sent < count) {
    // The other frame learns a moment later that it has the focus.
    await progress.sleep(TIMES.tick);
    const { outcome } = await sendFrom(undefined).catch((error: TabreinError) => {
      throw error.code === "invalid_params"
        ? heldBack("the focus went where no text is taken", "value_rejected")
        : error;
    });
    delivered.outcome.changed ||= outcome.changed;
  }
  return delivered;
}
