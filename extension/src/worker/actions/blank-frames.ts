import { TabreinError } from "#protocol/errors.ts";
import { TIMES } from "#protocol/times.ts";
import { inBackground } from "../base/progress.ts";
import { maySee, type TabContext } from "./context.ts";

/** As the user's own style sheet in the frame itself, so that the page around it cannot undo it. */
const BLANK_STYLE = {
  origin: "USER",
  css: ":root{background:#ccc!important}:root>*,:modal,:popover-open{opacity:0!important;transition:none!important}",
} as const;

/** Takes a picture while each frame that the session may not see is grey. */
export async function withFramesBlanked<T>({ session, tab, progress }: TabContext, take: () => Promise<T>): Promise<T> {
  const unseen = async (): Promise<string[]> =>
    (await tab.frames.list()).flatMap(({ url, errorOccurred, documentId, documentLifecycle }) =>
      errorOccurred || documentLifecycle !== "active" || maySee({ session, progress }, url) ? [] : documentId,
    );
  const refusal = new TabreinError(
    "permission_denied",
    "the page has a frame of a site that this session may not see, and it could not be left out",
    "try again, or take a snapshot, which leaves that frame out",
  );
  const documentIds = await unseen();
  const style = { ...BLANK_STYLE, target: { tabId: tab.id, documentIds } };
  try {
    if (documentIds.length > 0)
      await progress.race(chrome.scripting.insertCSS(style).catch(() => Promise.reject(refusal)));
    // A frame of another process paints by itself. One that is out of view does not paint at all.
    const painted = tab.frames.connected
      .filter(({ documentId }) => documentIds.includes(documentId))
      .map((frame) =>
        inBackground(TIMES.brief, async (limited) => {
          for (let count = 0; count < 3; count++) await frame.callUnchecked("nextFrame", null, limited);
          return true;
        }),
      );
    if (!(await Promise.all(painted)).every(Boolean)) throw refusal;
    const picture = await take();
    if ((await unseen()).some((id) => !documentIds.includes(id))) throw refusal;
    return picture;
  } finally {
    for (const id of documentIds)
      chrome.scripting.removeCSS({ ...BLANK_STYLE, target: { tabId: tab.id, documentIds: [id] } }).catch(() => {});
  }
}
