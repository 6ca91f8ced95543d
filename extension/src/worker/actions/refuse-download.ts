import { TabreinError } from "#protocol/errors.ts";
import { bareUrl } from "#protocol/url.ts";
import type { Progress } from "../base/progress.ts";

const LISTED_MS = 3000;

/** Cancels the download that a read-only navigation has turned into. Only the response shows that, so it has begun. */
export async function refuseDownload(url: string, since: number, progress: Progress): Promise<TabreinError> {
  const isGone = await progress.withTimeout(LISTED_MS, async (limited) => {
    for (; ; await limited.sleep(25)) {
      const items = await chrome.downloads.search({ startedAfter: new Date(since - 1).toISOString() });
      const item = items.find((each) => each.url === url || each.finalUrl === url);
      if (!item) continue;
      await chrome.downloads.cancel(item.id);
      const [after] = await chrome.downloads.search({ id: item.id });
      if (after?.state === "complete") await chrome.downloads.removeFile(item.id);
      return true;
    }
  });
  return new TabreinError(
    "permission_denied",
    `${bareUrl(url)} is a download, and this session may only read here`,
    `${isGone ? "it was not kept" : "the browser may have saved it"}; leave it to the person`,
    { reason: "download" },
  );
}
