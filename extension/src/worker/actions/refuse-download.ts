import { TabreinError } from "#protocol/errors.ts";
import { TIMES } from "#protocol/times.ts";
import { bareUrl } from "#protocol/url.ts";
import type { Progress } from "../base/progress.ts";

/** Cancels a download, and tells whether it was found. Only a response shows that it is one, so it has begun. */
export async function cancelDownload(url: string, since: number, progress: Progress): Promise<boolean> {
  const isGone = await progress.withTimeout(TIMES.patience, async (limited) => {
    for (; ; await limited.sleep(25)) {
      const items = await chrome.downloads.search({ startedAfter: new Date(since - 1).toISOString() });
      const item = items.find((each) => each.url === url || each.finalUrl === url);
      if (!item) continue;
      await chrome.downloads.cancel(item.id);
      const [after] = await chrome.downloads.search({ id: item.id });
      if (after?.state === "complete") await chrome.downloads.removeFile(item.id).catch(() => {});
      return true;
    }
  });
  return isGone === true;
}

/** For a navigation that has turned into a download. */
export async function refuseDownload(url: string, since: number, progress: Progress): Promise<TabreinError> {
  const isGone = await cancelDownload(url, since, progress);
  return new TabreinError(
    "permission_denied",
    `${bareUrl(url)} is a download, and this session may not download here`,
    `${isGone ? "it was not kept" : "the browser may have saved it"}; leave it to the person`,
    { reason: "download" },
  );
}
