import type { AnyCommand } from "#protocol/command.ts";
import { TabreinError } from "#protocol/errors.ts";
import { type Effect, PROFILE_NAMES, PROFILES, type Profile } from "#protocol/profiles.ts";

export function allows(profile: Profile, effect: Effect | "none"): boolean {
  return effect === "none" || PROFILES[profile].includes(effect);
}

/** Fails unless the profile allows the effect. */
export function permit({ profile }: { profile: Profile }, { name, effect }: Pick<AnyCommand, "name" | "effect">): void {
  if (allows(profile, effect)) return;
  const others = PROFILE_NAMES.filter((other) => allows(other, effect));
  throw new TabreinError(
    "permission_denied",
    `the profile ${profile} does not allow ${name}`,
    `a session keeps its profile; ${name} needs one started with ${others.join(" or ")}`,
    { profile, effect },
  );
}
