/** What a command can do to the person's browser. Policy is decided on this alone. */
export const EFFECTS = ["observe", "navigate", "follow", "inspect", "interact", "script", "adopt", "browser"] as const;
export type Effect = (typeof EFFECTS)[number];

export const PROFILE_NAMES = ["research", "probe-readonly", "test-execute", "full"] as const;
export type Profile = (typeof PROFILE_NAMES)[number];

export const PROFILES: Record<Profile, readonly Effect[]> = {
  research: ["observe", "navigate", "follow", "adopt"],
  "probe-readonly": ["observe", "navigate", "inspect"],
  "test-execute": ["observe", "navigate", "follow", "inspect", "interact", "script"],
  full: EFFECTS,
};

export function profileAllows(profile: Profile, effect: Effect | "none"): boolean {
  return effect === "none" || PROFILES[profile].includes(effect);
}
