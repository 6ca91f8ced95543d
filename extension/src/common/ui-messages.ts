import type { LogEntry } from "#protocol/commands/system.ts";
import type { Effect, Profile } from "#protocol/profiles.ts";
import type { SiteRule, SiteRules } from "./site-rules.ts";

/** The name of the port that the extension's own pages open to the worker. */
export const UI_PORT = "ui";

/** What the person has decided. No request can change it. */
export interface Settings extends SiteRules {
  enabled: boolean;
  /** Kept as what is switched off, so that a profile of a later release starts switched on. */
  disabledProfiles: Profile[];
}

/** Why the person has the tab: they pressed Take over, they just used it, or the agent asked them to. */
export type HoldKind = "taken" | "input" | "help";

export interface SessionView {
  id: string;
  agent: string;
  profile: Profile;
  mode: string;
  proxy?: string;
  tabs: { id: number; site: string; hold?: HoldKind; recording: boolean }[];
}

export type Question = { id: string; agent: string } & (
  | { kind: "resume" }
  | { kind: "tab"; title: string; site: string }
  | { kind: "site"; site: string; command: string; effect: Effect | "none"; script?: string }
  | { kind: "help"; title?: string; prompt: string; tabId: number }
);

export type Answer = { allow: boolean; span?: "once" | "session" | "always"; note?: string };

export type HostState =
  | { state: "up"; hostVersion: string }
  | {
      state: "down";
      reason: "starting" | "no_host" | "forbidden" | "exited" | "duplicate_name" | "cannot_listen";
      detail: string;
    };

export interface UiState {
  link: HostState;
  browserName: string;
  /** A name that the person has tried, and that another browser has. */
  refusedName?: string;
  settings: Settings;
  /** Stop was pressed, and no Allow has followed. */
  latched: boolean;
  sharedTabIds: number[];
  sessions: SessionView[];
  questions: Question[];
  log: LogEntry[];
}

export type UserControl = "take-over" | "hand-back" | "stop";

export type UiAction =
  | { do: UserControl | "show"; sessionId: string; tabId?: number }
  | { do: "answer"; questionId: string; answer: Answer }
  | { do: "share"; tabId: number; shared: boolean }
  | { do: "rename"; name: string }
  | { do: "enable"; enabled: boolean }
  | { do: "profile"; profile: Profile; enabled: boolean }
  /** Without a site it sets the default, and without a rule it removes the site's. */
  | { do: "rule"; site?: string; rule?: SiteRule }
  | { do: "clear-log" | "reconnect" };

/** What the overlay of one tab shows. */
export interface OverlayState {
  agent: string;
  hold?: HoldKind;
  recording: boolean;
  help?: { title?: string; prompt: string };
  log: LogEntry[];
  /** Where the person has put it, as fractions of the room that there is, and whether its log is open. */
  layout: OverlayLayout;
}

export interface OverlayLayout {
  x: number;
  y: number;
  open: boolean;
}

export type OverlayButton = UserControl | "continue" | "cancel" | "note";
