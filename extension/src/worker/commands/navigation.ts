import {
  type Navigated,
  navigate,
  navigateBack,
  navigateForward,
  reload,
  waitForNavigation,
} from "#protocol/commands/navigation.ts";
import { parseWebUrl } from "#protocol/url.ts";
import { goThroughHistory, loadAgain } from "../actions/load.ts";
import { takeSnapshot } from "../actions/snapshot.ts";
import { loaded } from "../actions/until-loaded.ts";
import { goWithLogin } from "../features/requests/go-with-login.ts";
import { handle, type PageContext } from "../pipeline/handler.ts";

/** A handler that goes somewhere, and then shows as much of the page as was asked for. */
function showing<Params extends { view: "none" | "screen" | "page"; max_tokens?: number }>(
  go: (params: Params, context: PageContext) => Promise<Navigated>,
): (params: Params, context: PageContext) => Promise<Navigated> {
  return async (params, context) => {
    const navigated = await go(params, context);
    const { view, max_tokens: maxTokens } = params;
    return view === "none"
      ? navigated
      : { ...navigated, snapshot_text: (await takeSnapshot(context, { view, maxTokens, isNextPage: true })).text };
  };
}

export const navigateHandler = handle(
  navigate,
  showing(({ url, ...params }, context) =>
    url === "back" || url === "forward"
      ? goThroughHistory(url === "back" ? -1 : 1, params.wait_until, context)
      : goWithLogin(parseWebUrl(url), params, context),
  ),
);

export const navigateBackHandler = handle(
  navigateBack,
  showing((params, context) => goThroughHistory(-1, params.wait_until, context)),
);

export const navigateForwardHandler = handle(
  navigateForward,
  showing((params, context) => goThroughHistory(1, params.wait_until, context)),
);

export const reloadHandler = handle(
  reload,
  showing((params, context) => {
    // Sending a form is more than a session that only reads may do.
    if (params.resubmit && context.tab.navigation.isPosted !== false) context.gate.raiseEffect("interact");
    return loadAgain(params, context);
  }),
);

export const waitForNavigationHandler = handle(waitForNavigation, async ({ wait_until: waitUntil }, context) => {
  const { tab, progress } = context;
  const { navigation } = tab;
  const before = navigation.arrivalsBeforeAction ?? navigation.arrivals;
  progress.request.activity = "waiting for a navigation";
  await progress.race(tab.cdp.attach());
  await tab.until(() => navigation.arrivals > before, progress);
  navigation.arrivalsBeforeAction = undefined;
  return loaded(tab.url, waitUntil, context);
});
