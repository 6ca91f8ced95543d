import type { LoadState, Navigated } from "#protocol/commands/navigation.ts";
import { TabreinError } from "#protocol/errors.ts";
import { plural } from "#protocol/text.ts";
import { TIMES } from "#protocol/times.ts";
import { bareUrl } from "#protocol/url.ts";
import type { Tab } from "../cdp/tab.ts";
import { denialReason, hostOf, isUndecided } from "../policy/session-limits.ts";
import type { TabContext } from "./context.ts";
import { appearanceOf } from "./until-shown.ts";

const MEDIA = /^(?:Image|Font)$/;

const ENOUGH: Record<LoadState, string[]> = {
  commit: ["commit", "domcontentloaded", "load"],
  domcontentloaded: ["domcontentloaded", "load"],
  load: ["load"],
  networkidle: ["load"],
};

/**
 * Waits until the page that has arrived is loaded far enough. A page that sends the tab on is followed. Without
 * `waitUntil` that is `load`, or as far as the page has come when its loading stalls.
 */
export async function loaded(url: string, waitUntil: LoadState | undefined, context: TabContext): Promise<Navigated> {
  const { session, lease, tab, progress } = context;
  const { navigation } = tab;
  const awaited = waitUntil ?? "load";
  progress.request.timeoutError = (): TabreinError => stillLoading(url, awaited, context);
  const isThere = (): boolean =>
    navigation.failure !== undefined ||
    (ENOUGH[awaited].includes(navigation.reached) && (awaited === "commit" || navigation.pendingUrl === undefined));
  if (waitUntil) await tab.until(isThere, progress);
  else await untilThereOrStalled(isThere, context);
  tab.painter.wake();
  if (navigation.failure) {
    await progress.race(navigation.examineFailure());
    throw navigation.errorPage();
  }
  const denial = denialReason(session.limits, tab.url);
  if (denial) throw denial;
  if (isUndecided(session.limits, tab.url))
    throw new TabreinError("permission_denied", ...stoppedToSignIn(tab), { reason: "site_undecided" });
  let reached = awaited;
  if (!isThere()) {
    reached = navigation.reached;
    lease.report(
      "notes",
      `the page is still loading${whatIsOpen(tab)}; \`wait-for --text TEXT\` waits for what is missing`,
    );
  } else if (awaited === "networkidle") reached = await untilNetworkIdle(context);
  Object.assign(progress.request, { timeoutError: undefined });
  return { url, final_url: tab.url, reached, status: navigation.status };
}

export function stoppedToSignIn({ url }: Tab): [message: string, hint: string] {
  return [
    `the tab has come to ${hostOf(url)}, which the person has not given you`,
    "if it wants a sign-in, `request-help --until-continue` asks them to do that",
  ];
}

async function untilThereOrStalled(isThere: () => boolean, { tab, progress }: TabContext): Promise<void> {
  const { navigation, requests } = tab;
  while (!(await progress.withTimeout(TIMES.tick, (limited) => tab.until(isThere, limited)))) {
    const [now, { loading }] = [Date.now(), requests];
    const quietMs = now - Math.max(requests.lastLoadingAt, navigation.reachedAt);
    if (navigation.pendingUrl !== undefined || now - navigation.reachedAt < TIMES.brief) continue;
    if (progress.remainingMs < TIMES.reserve || now - navigation.reachedAt > TIMES.stalled) return;
    // A page may need its scripts and frames in order to work, but not its pictures.
    const isOnlyMedia = loading.length > 0 && loading.every(({ type }) => MEDIA.test(type));
    if (quietMs < (isOnlyMedia && navigation.reached !== "commit" ? TIMES.brief : TIMES.patience)) continue;
    // A page that shows nothing yet is better waited for.
    const look = await progress.withTimeout(TIMES.reserve / 2, (limited) => appearanceOf(tab, limited));
    if (look && look !== "empty" && look !== "splash" && navigation.pendingUrl === undefined) return;
  }
}

/** Gives the state that the page is known to have reached. */
async function untilNetworkIdle({ lease, tab, progress }: TabContext): Promise<LoadState> {
  const { navigation, requests } = tab;
  await progress.race(tab.cdp.attach());
  for (;;) {
    const leftMs = requests.lastActiveAt + TIMES.networkIdle - Date.now();
    if (requests.isIdle && leftMs <= 0) break;
    await progress.sleep(Math.max(leftMs, TIMES.tick / 2));
  }
  if (requests.hasUnread) lease.report("notes", "a response that the page has not read to its end was not waited for");
  if (!navigation.hasGap) return "networkidle";
  lease.report("notes", "the page has loaded, but a PDF or another extension's frame hid some of its requests");
  return "load";
}

function whatIsOpen({ requests }: Tab): string {
  const kinds = Map.groupBy(requests.loading, ({ type }) =>
    type === "Document" ? "frame" : type === "Other" ? "request" : type.toLowerCase(),
  );
  return kinds.size > 0 ? ` (${[...kinds].map(([kind, all]) => plural(all.length, kind)).join(", ")})` : "";
}

export function stillLoading(url: string, awaited: LoadState, { tab, progress }: TabContext): TabreinError {
  const data = {
    elapsed_ms: progress.request.elapsedMs,
    last_state: awaited === "commit" ? "requested" : tab.navigation.reached,
  };
  if (awaited === "commit")
    return new TabreinError(
      "timeout",
      `${bareUrl(url)} did not answer in time`,
      "the tab stays where it was; try again with a longer --timeout",
      data,
    );
  return new TabreinError(
    "timeout",
    `${bareUrl(tab.url)} arrived, but did not reach ${awaited} in time${whatIsOpen(tab)}`,
    "it may be usable: take a snapshot; without --wait-until, a stalled request is not waited for",
    data,
  );
}
