import type { AnyCommand } from "#protocol/command.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { Profile } from "#protocol/profiles.ts";
import { clip } from "#protocol/text.ts";
import { bareUrl } from "#protocol/url.ts";
import { actionUrlReason } from "../../common/action-like.ts";
import { parseSite, ruleFor } from "../../common/site-rules.ts";
import type { Settings } from "../../common/ui-messages.ts";
import type { SessionContext } from "../pipeline/handler.ts";
import type { Session } from "../sessions/session.ts";
import { isPrivateUrl } from "./private-hosts.ts";
import { allows } from "./profile.ts";

/** What a request is about to do. */
export type Intent = Pick<AnyCommand, "name" | "effect"> & { script?: string };

const originOf = (url: string): string => URL.parse(url)?.origin ?? "";
const hostOf = (url: string): string => URL.parse(url)?.host ?? "";

/** Fails unless the person lets agents in at all, and with this profile. */
export function checkAdmitted(profile: Profile, { enabled, disabledProfiles }: Settings): void {
  if (!enabled)
    throw new TabreinError(
      "permission_denied",
      "the person has switched Tabrein off in this browser",
      "only they can switch it on, in its popup",
      { reason: "switched_off" },
    );
  if (!disabledProfiles.includes(profile)) return;
  throw new TabreinError(
    "permission_denied",
    `the person does not allow the profile ${profile}`,
    "start the session with another --profile, or ask them",
    { reason: "profile_disabled" },
  );
}

/** Why the session may not even see what is at an address. Nothing when it may. */
export function whyUnseeable({ record, core }: Session, url: string): TabreinError | undefined {
  if (ruleFor(core.settings.now, url) === "block") {
    return new TabreinError(
      "permission_denied",
      "the person has blocked this site for agents",
      "do without it; only they can change the rule",
      { reason: "site_blocked" },
    );
  }
  if (
    record.profile !== "research" ||
    record.allowPrivate ||
    !(isPrivateUrl(url) || record.privateOrigins?.includes(originOf(url)))
  )
    return undefined;
  return new TabreinError(
    "permission_denied",
    `${hostOf(url)} is a private host, which the profile research keeps out`,
    "whoever starts the session can allow those with --allow-private",
    { reason: "private_host" },
  );
}

/** Whether the session may only read and follow links at an address, as things stand. */
export function isReadOnly(session: Session, url: string): boolean {
  return session.profile === "research" || standingAt(session, "interact", url) !== "allowed";
}

function standingAt({ record, core }: Session, effect: Intent["effect"], url: string): "allowed" | "ask" | "read" {
  const rule = ruleFor(core.settings.now, url);
  if (rule === "act" || allows("research", effect)) return "allowed";
  if (rule === "read" || rule === "block") return "read";
  return effect !== "script" && (rule === "ask-scripts" || record.grants?.includes(originOf(url))) ? "allowed" : "ask";
}

export function mayAsk(session: Session, url: string): boolean {
  return session.profile !== "research" && standingAt(session, "interact", url) === "ask";
}

/** Resolves when the person's rule for the site allows the intent, which may take asking them. */
export async function clear({ session, core, progress }: SessionContext, intent: Intent, url: string): Promise<void> {
  const unseeable = whyUnseeable(session, url);
  if (unseeable) throw unseeable;
  const standing = standingAt(session, intent.effect, url);
  const origin = originOf(url);
  if (standing === "allowed" || progress.trail.grants.has(origin)) return;
  if (standing === "read") {
    throw new TabreinError(
      "permission_denied",
      `the person lets agents only read ${hostOf(url)}, so ${intent.name} is not allowed there`,
      "ask them with `request-help` to do it, or to change the rule",
      { reason: "site_read_only" },
    );
  }
  const { name: command, effect, script } = intent;
  const question = {
    kind: "site",
    agent: session.record.clientName,
    site: hostOf(url),
    command,
    effect,
    script: script && clip(script, 4000),
  } as const;
  const { span } = await core.consent.ask(question, `${command} on ${hostOf(url)}`, progress);
  progress.trail.grants.add(origin);
  if (effect === "script") return;
  if (span === "always") core.settings.setRule(parseSite(origin) ?? hostOf(url), "ask-scripts");
  if (span === "session") session.record.grants = [...(session.record.grants ?? []), origin];
  session.save();
}

/** The checks for an address that the agent wants a tab to go to. */
export async function clearNavigation(context: SessionContext, url: string): Promise<void> {
  const { session } = context;
  const unseeable = whyUnseeable(session, url);
  if (unseeable) throw unseeable;
  const why = isReadOnly(session, url) ? actionUrlReason(url) : undefined;
  if (why && mayAsk(session, url)) await clear(context, { name: "navigate", effect: "interact" }, url);
  else if (why)
    throw new TabreinError(
      "permission_denied",
      `${bareUrl(url)} may change something, since ${why}`,
      "this session may only read here; leave it to the person",
      { reason: "action_url" },
    );
}
