/** A comment's way from the person's Send to an agent's reply. */

import type { PersonsComment } from "#protocol/schemas.ts";
import { siteOf } from "#protocol/site-rules.ts";
import { quote } from "#protocol/text.ts";
import { TIMES } from "#protocol/times.ts";
import { pictureKeyOf } from "../../../common/pointing.ts";
import { inBackground } from "../../base/progress.ts";
import { canSee, isUndecided, originOf } from "../../policy/session-limits.ts";
import type { Lease } from "../../sessions/lease.ts";
import type { Session } from "../../sessions/session.ts";
import { offerTab } from "../../sessions/user-tabs.ts";
import type { Services } from "../services.ts";
import type { Comment } from "./comments.ts";

/** A tab that a session holds is of use to no other, so its comments are for that one. */
export function sendComments(tabId: number, wanted: string | undefined, services: Services, since: number = 0): void {
  const { comments, sessions, pointing, questions } = services;
  const session = sessions.leaseOf(tabId)?.session ?? sessions.live(wanted ?? "");
  const drafts = comments.inTab(tabId).filter(({ isSent, at }) => !isSent && at >= since);
  comments.change((comment) => drafts.includes(comment), { isSent: true, to: session?.id });
  const help = questions.helpIn(tabId);
  if (help?.question.kind === "help" && help.question.isPick) help.settle({ allow: true });
  pointing.stop(tabId);
}

const NEEDS_SITE = "the person has sent you comments on a site that you have not been given; `comments` asks for it";

/** Those that a reply is being made of, so that no other has them too. */
const onTheirWay = new WeakSet<Comment>();

/** Takes the comments that are for a session, as fields of its reply. */
export async function commentsFor(
  session: Session,
  { comments, log }: Services,
): Promise<{ comments?: PersonsComment[]; notes?: string[] }> {
  const own = (): Comment[] =>
    comments.all.filter((each) => each.isSent && each.to === session.id && !onTheirWay.has(each));
  if (own().length === 0) return {};
  await inBackground(TIMES.stalled, (limited) => limited.race(comments.completed));
  const { limits } = session;
  const needsAsking = (url: string): boolean =>
    isUndecided(limits, url) && !limits.grants.refused.includes(siteOf(url) ?? "");
  const { waiting = [], ready = [] } = Object.groupBy(own(), ({ url, site }) =>
    needsAsking(url) || needsAsking(site) ? "waiting" : canSee(limits, url) ? "ready" : "refused",
  );
  // Refs are handed out one call at a time.
  const [described, connectedBy]: [PersonsComment[], number] = [[], Date.now() + TIMES.brief];
  for (const comment of ready) onTheirWay.add(comment);
  try {
    for (const comment of ready) described.push(await describe(comment, session, connectedBy));
  } finally {
    for (const comment of ready) onTheirWay.delete(comment);
  }
  if (ready.length > 0) log.addDecision("comments", { task: session.record });
  for (const { tabId, url } of ready) offerTab(session, tabId, originOf(url));
  comments.remove((comment) => ready.includes(comment));
  return { ...(ready.length > 0 && { comments: described }), ...(waiting.length > 0 && { notes: [NEEDS_SITE] }) };
}

/** The person's words always go. What is of the page goes as far as the session may see that. */
async function describe(comment: Comment, session: Session, connectedBy: number): Promise<PersonsComment> {
  const { id, number, text, url, tabId, site, role, name, region, selector, source, pictured } = comment;
  const own = { number, text, url, tab_id: tabId };
  if (!canSee(session.limits, site)) return { ...own, element: "something in a frame of a site that you may not see" };
  const element = name ? `${role} ${quote(name)}` : role;
  const key = pictureKeyOf(id);
  const maySeePicture = pictured?.every((address) => canSee(session.limits, address));
  return {
    ...{ ...own, selector, source },
    ref: await refOf(comment, session.leases.get(tabId), connectedBy),
    element: region ? `a region of ${Math.round(region.width)}×${Math.round(region.height)} px in ${element}` : element,
    picture: maySeePicture ? (await chrome.storage.session.get<Record<string, string>>(key))[key] : undefined,
  };
}

/** The frames of a tab that has just been leased take a moment to connect. */
async function refOf(
  { id, site }: Comment,
  lease: Lease | undefined,
  connectedBy: number,
): Promise<string | undefined> {
  if (!lease || lease.isHeld) return undefined;
  return inBackground(TIMES.patience, async (limited) => {
    for (; ; await limited.sleep(TIMES.tick)) {
      for (const frame of lease.tab.frames.connected.filter((each) => originOf(each.site) === site)) {
        const ref = await frame.callUnchecked("refOfPin", { id }, limited);
        if (ref) return ref;
      }
      if (Date.now() > connectedBy) return undefined;
    }
  });
}
