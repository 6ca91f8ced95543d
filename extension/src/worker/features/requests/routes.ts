import type { RouteInfo } from "#protocol/commands/routes.ts";
import { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import { clip, quote } from "#protocol/text.ts";
import { bareUrl } from "#protocol/url.ts";
import { base64Size } from "../../base/base64.ts";
import { needRoom } from "../../base/session-storage.ts";
import { stateChanged } from "../../base/state-changes.ts";
import type { PausedRequest } from "../../cdp/paused-request.ts";
import { matchesUrl, mayMock, type Route } from "../../policy/routes.ts";
import type { Lease } from "../../sessions/lease.ts";
import type { Session } from "../../sessions/session.ts";
import { storedState } from "../../sessions/stored-state.ts";
import { perSession } from "../per-session.ts";

/** All sessions share a small store, so a larger body is kept in memory alone. */
const STORED_BODY = 4096;

interface Kept extends Route {
  hits: number;
  /** Its body was too large to be stored, and the worker has been restarted. */
  isLost?: boolean;
}

const stored = storedState<Kept[]>("routes");

const sizeOf = ({ mock }: Route): number => base64Size(mock?.body ?? "");

const small = (route: Kept): Kept =>
  route.mock && sizeOf(route) > STORED_BODY ? { ...route, mock: { ...route.mock, body: "" }, isLost: true } : route;

/** A session's mocks, the latest first, which is the order in which they are tried. */
class Routes {
  readonly #session: Session;
  #all: Kept[];

  constructor(session: Session) {
    this.#session = session;
    this.#all = stored.get(session) ?? [];
  }

  get hasAny(): boolean {
    return this.#all.length > 0;
  }

  get list(): RouteInfo[] {
    return this.#all.map(({ pattern, method, mock, hits }) => ({
      ...{ pattern, method, abort: !mock, hits },
      ...(mock && { status: mock.status, content_type: mock.type, byte_size: base64Size(mock.body) }),
    }));
  }

  /** It replaces one for the same pattern and method. */
  add(route: Route): void {
    const others = this.#all.filter(({ pattern, method }) => pattern !== route.pattern || method !== route.method);
    const all = [{ ...route, hits: 0 }, ...others];
    if (all.length > LIMITS.routes || all.reduce((sum, each) => sum + sizeOf(each), 0) > LIMITS.routeBytes)
      throw new TabreinError(
        "limit_exceeded",
        `a session has at most ${LIMITS.routes} routes, with bodies of ${LIMITS.routeBytes} bytes in all`,
        "remove some with `route clear`",
      );
    needRoom(small({ ...route, hits: 0 }));
    this.#set(all);
  }

  remove(pattern: string | undefined): void {
    const isRemoved = (route: Route): boolean => [pattern, `${pattern}/`].includes(route.pattern);
    if (pattern !== undefined && !this.#all.some(isRemoved))
      throw new TabreinError("not_found", `no route has the pattern ${quote(pattern, 80)}`, "`route list` lists them");
    this.#set(pattern === undefined ? [] : this.#all.filter((route) => !isRemoved(route)));
  }

  /** Tells whether a route matches. Such a request never reaches its server. `sites` has its address and its senders'. */
  answer(request: PausedRequest, sites: string[], lease: Lease): boolean {
    const askedMethod = request.method === "OPTIONS" ? request.header("access-control-request-method") : undefined;
    const wanted = askedMethod ?? request.method;
    const route = this.#all.find(
      ({ pattern, method = wanted }) => method === wanted && matchesUrl(pattern, request.url),
    );
    if (!route) return false;
    const obstacle = route.isLost
      ? "its body was lost when the extension restarted; add it again"
      : route.mock && !mayMock(sites, this.#session.limits)
        ? "the person has not allowed scripts there; to ask them, add it while the tab is on that site"
        : undefined;
    if (obstacle) {
      lease.report(
        "notes",
        `the request for ${clip(bareUrl(request.url), 200)} failed and was not mocked: ${obstacle}`,
      );
      void request.fail("Aborted");
    } else if (askedMethod) void request.answer({ status: 204, type: "text/plain", body: "" });
    else {
      route.hits++;
      void (route.mock ? request.answer(route.mock) : request.fail("Failed"));
    }
    return true;
  }

  #set(all: Kept[]): void {
    this.#all = all;
    this.#session.record.hasRoutes = this.hasAny;
    stored.set(this.#session, this.hasAny ? all.map(small) : undefined);
    stateChanged();
  }
}

export const routesOf = perSession((session) => new Routes(session));
