/** What the browser's network error codes mean for an agent. */
import type { Prompt } from "#protocol/schemas.ts";

const HINTS: [RegExp, string][] = [
  [/NAME_NOT_RESOLVED/, "check the host name"],
  [/CONNECTION_REFUSED/, "nothing listens there; check the port, and that the server runs"],
  [
    /SSL|CLIENT_AUTH_CERT/,
    "the browser and the site cannot agree on a secure connection; check the scheme and the port",
  ],
  [/BLOCKED_BY_CLIENT/, "the browser or an extension stopped it; only the person can change that"],
  [/CACHE_MISS/, "it was the answer to a form, which was not sent again; go on with `navigate`, `back` or `forward`"],
  [/UNSAFE_PORT/, "the browser refuses this port; use another"],
];

/** The error of a request that an extension has blocked. */
export const BLOCKED = "net::ERR_BLOCKED_BY_CLIENT";

export const ASK_OR_LEAVE = "`request-help` hands it to the person, or navigate elsewhere";

export function hintFor(cause: string): string {
  return HINTS.find(([pattern]) => pattern.test(cause))?.[1] ?? "check the address, or try again later";
}

/** A warning has the same error code as a block by an extension, so it is known by other signs. */
export interface WarningSigns {
  /** The browser tried https in place of http first. */
  wasUpgraded?: boolean;
  /** It keeps the debugger out of the page that it shows. */
  isGuarded?: boolean;
}

/** What the browser asks of the person in place of a page. */
export function promptFor(cause: string, { wasUpgraded, isGuarded }: WarningSigns): Prompt | undefined {
  const warning = (message: string): Prompt => ({ kind: "warning", message, hint: ASK_OR_LEAVE });
  if (/INVALID_AUTH_CREDENTIALS/.test(cause))
    return { kind: "login", message: "the site wants a login in the browser's own sign-in box", hint: ASK_OR_LEAVE };
  if (/ERR_CERT/.test(cause)) return warning("the browser warns that the site's certificate is not trusted");
  if (!/BLOCKED_BY_CLIENT/.test(cause)) return undefined;
  if (wasUpgraded) return warning("the browser warns that the site has no https, and asks whether to go on");
  return isGuarded ? warning("the browser warns before this site") : undefined;
}
