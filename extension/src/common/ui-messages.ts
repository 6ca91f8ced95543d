import type { Profile } from "#protocol/profiles.ts";
import type { Level, Permission, SiteRule } from "#protocol/site-rules.ts";
import type { LogRow } from "./log-rows.ts";
import type { CommentView } from "./pointing.ts";
import type { Deed, HeldRequest, RequestKind } from "./sending.ts";

/** The name of the port that the extension's own pages open to the worker. */
export const UI_PORT = "ui";

export const pageOfOurs = (name: "welcome" | "activity" | "options"): string => `/src/ui/${name}/index.html`;

/** What the person has decided. No request can change it. */
export interface Settings {
  enabled: boolean;
  sites: SiteRule[];
  otherSites: Permission;
  allowsProxy: boolean;
  /** Where agents may type which secret without a question. */
  secrets: SecretUse[] | "any";
  /**
   * Lists the disabled profiles and not the enabled ones, so that a profile added in a later release starts enabled.
   */
  disabledProfiles: Profile[];
  /** The kinds of request that are sent without a question where the rule is to ask before sending. */
  alwaysSent: RequestKind[];
  /** For how long the log keeps the names of controls and tasks. */
  nameDays: number;
  /** Whether they have picked `otherSites`, and not only left it as it was. */
  hasChosen?: boolean;
}

export interface SecretUse {
  /** A few bytes of the secret's hash: too few to find it by, and no agent chooses them. */
  id: string;
  site: string;
}

/**
 * Why a session is paused for the person: they pressed Take over, they just used one of its tabs, or the agent asked
 * for help.
 */
export type HoldKind = "taken" | "input" | "help";

export interface SessionView {
  id: string;
  agent: string;
  task?: string;
  /** What the person has given it for this task. */
  grants: readonly SiteRule[];
  readsPublic?: boolean;
  proxy?: string;
  hold?: HoldKind;
  /** The person has stopped its agent, so it needs their Allow to go on. */
  isStopped: boolean;
  tabs: { id: number; site: string }[];
  /** Addresses that it was refused because they look like actions. */
  refusedAddresses: readonly string[];
}

export type Question = { id: string; agent: string; sessionId?: string; task?: string } & (
  | { kind: "resume"; isNewSession: boolean; site?: string }
  | { kind: "tab"; title: string; site: string }
  | {
      kind: "site";
      /** Who wants to go there: the agent, the page of its tab, or a script of the agent's. */
      cause: "agent" | "hop" | "script";
      sites: string[];
      /** What the sites can be widened to. */
      domains?: string[];
      /** Of the person's tab that the agent would take. */
      title?: string;
      onlyReads?: boolean;
    }
  | { kind: "script"; site: string; script?: string; deed: Deed }
  | { kind: "secret"; site: string; secretId: string; deed: Deed }
  /** `picture` is a JPEG in base64. */
  | { kind: "send"; requests: HeldRequest[]; picture?: string }
  /** With `isPick`, they answer by pointing. `wantsNote` is set once they have asked for the box. */
  | {
      kind: "help";
      title?: string;
      prompt: string;
      tabId: number;
      isPick?: boolean;
      note?: string;
      wantsNote?: boolean;
    }
);

type WithoutId<Each> = Each extends Question ? Omit<Each, "id"> : never;
export type NewQuestion = WithoutId<Question>;

export interface Answer {
  allow: boolean;
  span?: "task" | "always";
  /** For sites. With `sign-in`, the tab only passes through. */
  level?: Level | "sign-in";
  scripts?: boolean;
  isWide?: boolean;
  readsPublic?: boolean;
  /** The sites, or the ids of the held requests, that the person has left out. */
  refused?: (string | number)[];
  note?: string;
  /** The ids of the held requests that the person has had time to see, and of those whose kind they always allow. */
  seen?: number[];
  always?: number[];
  allowsEdits?: boolean;
}

export type HostState =
  | { state: "up"; hostVersion: string }
  | {
      state: "down";
      reason: "starting" | "no_host" | "forbidden" | "exited" | "duplicate_name" | "cannot_listen";
      detail: string;
    };

/** What is still blocked after the person pressed Stop. It persists across a restart of the browser. */
export interface StopState {
  /** The agents that were stopped. Each needs an Allow before it works in any session. */
  agents: string[];
  /** The person has not pressed Allow since, so every agent needs an Allow to start a new session. */
  newSessions: boolean;
  /**
   * Where a session was when the person stopped it, or when it ended during Take over. There, every agent needs an Allow.
   * That of the stopped `agent` counts as one.
   */
  sites?: { domain: string; agent?: string }[];
}

export interface UiState {
  host: HostState;
  browserName: string;
  /** A name that the person has tried, and that another browser has. */
  refusedName?: string;
  settings: Settings;
  stop: StopState;
  sharedTabIds: number[];
  sessions: SessionView[];
  questions: Question[];
  log: LogRow[];
  canUndoClear: boolean;
  /** The agent that was last heard from, and whether any has begun a task. */
  lastAgent?: string;
  hasHadTask: boolean;
  comments: CommentView[];
}

export type UserControl = "take-over" | "hand-back" | "stop";

export type UiAction =
  | { do: UserControl | "show"; sessionId: string; tabId?: number }
  | { do: "answer"; questionId: string; answer: Answer }
  /** What the person has written so far in answer to a request for help. */
  | { do: "note"; questionId: string; note: string }
  | { do: "share"; tabId: number; shared: boolean }
  | { do: "rename"; name: string }
  | { do: "enable"; enabled: boolean }
  | { do: "profile"; profile: Profile; enabled: boolean }
  /** Adds a rule, removes one, or does both. */
  | { do: "rule"; rule?: SiteRule; old?: SiteRule }
  | { do: "other-sites"; permission: Permission }
  | { do: "proxy"; isAllowed: boolean }
  | { do: "forget-secrets"; site?: string }
  | { do: "allow-secrets"; uses: Settings["secrets"] }
  | { do: "always-send"; kind: RequestKind; isAlways: boolean }
  | { do: "allow-address"; sessionId: string; url: string }
  | { do: "resume"; agent?: string; site?: string }
  | { do: "name-days"; days: number }
  | { do: "point"; tabId: number }
  | { do: "write-comment"; id: string; text: string }
  | { do: "remove-comment"; id: string }
  /** Without a session, they are for the next agent that asks. */
  | { do: "send-comments"; tabId: number; to?: string }
  | { do: "clear-log" | "undo-clear" | "reconnect" };

/**
 * Where the usual promises do not hold in a page: it has a connection whose messages cannot be held, a script of the
 * agent's may still be running, the person's input is being recorded and pauses nothing, or a video is being taken.
 */
export type Notice = "socket" | "script" | "mocks" | "recording" | "video";

/** What the overlay of one tab shows. */
export interface OverlayState {
  agent: string;
  hold?: HoldKind;
  /** Whether the hold is for this tab, and not only for another of the session's. */
  isHeld: boolean;
  isStopped: boolean;
  recording: boolean;
  /** A question of the session's waits for the person. */
  isAsking: boolean;
  notices: Notice[];
  help?: { id: string; title?: string; prompt: string };
  log: LogRow[];
  /** The panel's position, as fractions of the available space, and whether its log is open. */
  layout: OverlayLayout;
}

export interface OverlayLayout {
  x: number;
  y: number;
  open: boolean;
  /** The request for help during which the person has moved it. */
  movedDuring?: string;
}

export type OverlayButton = UserControl | "continue" | "cancel" | "note" | "resume" | "point";
