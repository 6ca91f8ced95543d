import { routeAdd, routeClear, routeList } from "#protocol/commands/routes.ts";
import { routesOf } from "../features/requests/routes.ts";
import { requestWatch } from "../features/requests/watch.ts";
import { handle, type PageContext } from "../pipeline/handler.ts";
import { routeFrom } from "../policy/routes.ts";

/** The reply comes when the change is in force in all of the session's tabs. */
async function untilInForce({ session, progress }: PageContext): Promise<void> {
  await Promise.all([...session.leases.values()].map((lease) => requestWatch.of(lease).ready(progress)));
}

export const routeAddHandler = handle(routeAdd, async (params, context) => {
  const { session } = context;
  const routes = routesOf(session);
  routes.add(routeFrom(params));
  await untilInForce(context);
  return { routes: routes.list };
});

export const routeListHandler = handle(routeList, (_, { session }) => ({ routes: routesOf(session).list }));

export const routeClearHandler = handle(routeClear, async ({ pattern }, context) => {
  const routes = routesOf(context.session);
  routes.remove(pattern);
  await untilInForce(context);
  return { routes: routes.list };
});
