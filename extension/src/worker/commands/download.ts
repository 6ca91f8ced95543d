import { download } from "#protocol/commands/files.ts";
import { TabreinError } from "#protocol/errors.ts";
import { describeElement } from "#protocol/target.ts";
import { TIMES } from "#protocol/times.ts";
import { bareUrl } from "#protocol/url.ts";
import { plainClick } from "../actions/click.ts";
import { settle } from "../actions/settle.ts";
import { MAIN_FRAME } from "../cdp/frames.ts";
import { handle, type PageContext } from "../pipeline/handler.ts";

/** A document that the browser shows in place of saving it. */
interface Shown {
  url: string;
  method: string;
  type: string;
}

const isPage = (type: string): boolean => /html/i.test(type);

export const downloadHandler = handle(download, async (params, context) => {
  const { tab, progress } = context;
  const startedAfter = new Date(Date.now() - 1).toISOString();
  tab.popups.lastUrl = "";
  const listening = new AbortController();
  try {
    const shownFile = watchForShownFile(context, listening.signal);
    const delivered = await plainClick(context, params.target);
    const result = await settle(delivered, params, context);
    // A link with a target gets its file in a new tab, which closes before it can be listened to.
    const isOwn = ({ url, finalUrl }: chrome.downloads.DownloadItem): boolean =>
      [tab.lastDownload !== delivered.before.download && tab.lastDownload?.url, tab.popups.lastUrl].some(
        (known) =>
          known && (known === url || known === finalUrl || (known.startsWith("data:") && known.startsWith(url))),
      );
    progress.request.activity = `waiting for ${delivered.element ? describeElement(delivered.element) : "the click"} to start a download`;
    for (const settledAt = Date.now(); ; await progress.sleep(TIMES.tick / 4)) {
      const own = (await chrome.downloads.search({ startedAfter, orderBy: ["startTime"] })).find(isOwn);
      if (own && progress.request.onlySite !== undefined) context.gate.checkView(own.finalUrl);
      if (own) return { ...result, ...(await saved(own.id, context)) };
      // Nothing tells whether the browser shows a blob or saves it, but the lack of a download.
      const blob = [tab.popups.lastUrl, result.navigated_to].find((url) => url?.startsWith("blob:"));
      const shown =
        shownFile() ??
        (blob && Date.now() > settledAt + TIMES.lag ? { url: blob, method: "GET", type: "" } : undefined);
      if (shown) return { ...result, ...(await save(shown, context)) };
    }
  } finally {
    listening.abort();
  }
});

/** Its function gives the file that this tab, or one that it has opened, has come to show. */
function watchForShownFile({ tab }: PageContext, signal: AbortSignal): () => Shown | undefined {
  const { onResponseStarted } = chrome.webRequest;
  const { onCreatedNavigationTarget, onCommitted } = chrome.webNavigation;
  const [tabIds, committed, answers] = [new Set([tab.id]), new Set<number>(), new Map<number, Shown>()];
  const onTab = ({ sourceTabId, tabId }: { sourceTabId: number; tabId: number }): void =>
    void (sourceTabId === tab.id && tabIds.add(tabId));
  const onAnswer = ({ tabId, url, method, responseHeaders = [] }: chrome.webRequest.OnResponseStartedDetails): void => {
    const type = responseHeaders.find(({ name }) => name.toLowerCase() === "content-type")?.value ?? "html";
    answers.set(tabId, { url, method, type });
  };
  const onCommit = ({ tabId, frameId, url }: { tabId: number; frameId: number; url: string }): void =>
    void (frameId === MAIN_FRAME && url.startsWith("http") && committed.add(tabId));
  onCreatedNavigationTarget.addListener(onTab);
  onResponseStarted.addListener(onAnswer, { urls: ["<all_urls>"], types: ["main_frame"] }, ["responseHeaders"]);
  onCommitted.addListener(onCommit);
  signal.addEventListener("abort", () => {
    onCreatedNavigationTarget.removeListener(onTab);
    onResponseStarted.removeListener(onAnswer);
    onCommitted.removeListener(onCommit);
  });
  return () =>
    [...tabIds.intersection(committed)].map((id) => answers.get(id)).find((shown) => shown && !isPage(shown.type));
}

/** The browser's viewer keeps the file to itself, so it is asked for again. */
async function save({ url, method }: Shown, context: PageContext): Promise<{ path: string; byte_size: number }> {
  if (method !== "GET")
    throw new TabreinError(
      "unsupported",
      "the browser shows the file as the answer to a form, which is not sent a second time",
      "`request-help` lets the person save it",
    );
  if (url.startsWith("http")) context.gate.checkNavigation(url);
  const id = await chrome.downloads.download({ url });
  const file = await saved(id, context);
  const [item] = await chrome.downloads.search({ id });
  if (!isPage(item?.mime ?? "")) return file;
  await chrome.downloads.removeFile(id);
  throw new TabreinError(
    "navigation_failed",
    `${bareUrl(url)} gave a page when it was asked for the file`,
    "its address may work only once; `request-help` lets the person save it",
  );
}

async function saved(id: number, { progress }: PageContext): Promise<{ path: string; byte_size: number }> {
  for (; ; await progress.sleep(TIMES.tick / 4)) {
    const [item] = await chrome.downloads.search({ id });
    progress.request.activity = item?.filename
      ? "the download was running"
      : "the browser was asking the person where to save the download";
    if (item?.state === "complete") return { path: item.filename, byte_size: item.fileSize };
    if (item?.state === "in_progress") continue;
    const cause = item?.error ?? "it was removed";
    throw new TabreinError(
      "navigation_failed",
      `the download failed: ${cause}`,
      "check that the file is there, and try again",
      { cause },
    );
  }
}
