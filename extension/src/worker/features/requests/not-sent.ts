/** What an agent is told of a request that had to wait for the person. */
import { TabreinError } from "#protocol/errors.ts";
import { clip } from "#protocol/text.ts";
import type { RequestKind } from "../../../common/sending.ts";
import { REFUSALS, TELL_OF_QUESTION } from "../../sessions/consent.ts";

const TELL_THEM = "do not try again by yourself; tell them what you need";

const WHY = {
  withdrawn: [
    "the page gave it up before the person had answered",
    "take a snapshot, and try again when they are there",
  ],
  not_resumed: [
    "the person allowed it, but this page cannot go on with a request that has waited",
    'ask them to do it, or to choose "Always" when you repeat it',
  ],
  interrupted: [
    "the browser took the tab from Tabrein while it waited, as it does for a password manager's menu",
    "take a snapshot and try once more; if it happens again, ask the person to send it",
  ],
  too_many: ["too many of the page's requests were waiting for the person", TELL_THEM],
  waiting: [
    "it still waits for the person's answer",
    `${TELL_OF_QUESTION} Do not repeat the action; a later reply says whether it was sent`,
  ],
  stepped_in: [
    "the person has taken over, or stopped an agent, on that site",
    "`navigate` there waits for them or asks them",
  ],
  rule_changed: ["the person has changed the site's rule", TELL_THEM],
} as const;

export type Unsent = keyof typeof WHY | keyof typeof REFUSALS | "may_have_left";

export function describeSending({ method, host, path }: RequestKind): string {
  return `the ${clip(method, 20)} to ${host}${clip(path, 200)}`;
}

export function notSent(kind: RequestKind, reason: Unsent): TabreinError {
  if (reason === "may_have_left")
    return new TabreinError(
      "permission_denied",
      `${describeSending(kind)} may have been sent: the tab was closed or taken from Tabrein at that very moment`,
      "tell the person, and check on the site before you repeat it",
      { reason },
    );
  const [why, hint] = isOwn(reason)
    ? WHY[reason]
    : [`it needs the person's consent, and ${REFUSALS[reason]}`, TELL_THEM];
  return new TabreinError("permission_denied", `${describeSending(kind)} was not sent: ${why}`, hint, { reason });
}

function isOwn(reason: Unsent): reason is keyof typeof WHY {
  return reason in WHY;
}
