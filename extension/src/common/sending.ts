/** What the person is shown of a request that waits for them, and what "Always" remembers of it. */
import type { Verb } from "#protocol/verbs.ts";

export interface RequestKind {
  method: string;
  /** With its port. */
  host: string;
  path: string;
  /** What tells the requests to one path apart, such as a GraphQL mutation's fields, or `action=heartbeat`. */
  operation?: string;
}

export function isSameKind(a: RequestKind, b: RequestKind): boolean {
  return a.method === b.method && a.host === b.host && a.path === b.path && a.operation === b.operation;
}

const ID_IN_PATH = /(?<=\/)(?:\d+|(?=[\w-]*\d)[\w-]{12,})(?=[/.]|$)/g;

/** What "Always" remembers: the same request for any item. */
export function forAnyItem(kind: RequestKind): RequestKind {
  const withoutIds = (text: string): string => text.replace(ID_IN_PATH, "*");
  return { ...kind, path: withoutIds(kind.path), operation: kind.operation && withoutIds(kind.operation) };
}

export function isAmong(kind: RequestKind, remembered: readonly RequestKind[]): boolean {
  return remembered.some((each) => isSameKind(each, kind) || isSameKind(each, forAnyItem(kind)));
}

export function describeKind({ method, host, path, operation }: RequestKind): string {
  return `${method} ${host}${path}${operation ? ` (${operation})` : ""}`;
}

/** A param of a request's address, or a part of its body. A body that has no parts is one field without a name. */
export interface Field {
  name: string;
  /** What the page calls the control of that name. */
  label?: string;
  /** For a file, its name. */
  value: string;
  isFile?: boolean;
  /** The size of a file or of binary data, if the browser tells it. */
  bytes?: number;
}

/** What an agent does, for a sentence. `control` is the name of the element that it uses. */
export interface Deed {
  verb: Verb;
  control?: string;
}

export interface HeldRequest {
  id: number;
  kind: RequestKind;
  /** With secrets masked. */
  fields: Field[];
  /** How many characters of the fields are not shown, since there were too many. */
  leftOut: number;
  /** The agent's last action before it. */
  after?: Deed;
  /** That action was over, so the page has probably sent this by itself. */
  isBackground: boolean;
  /** Typing or choosing has sent it, as an autosave does. */
  isEdit: boolean;
}

/** A document's forms, as they were just before an action. */
export interface FormSurvey {
  /** What the page calls each control that has a `name`. */
  labels: { name: string; label: string }[];
  /** For each search form, the path that it is sent to and the names of its fields. */
  searches: { path: string; names: string[] }[];
}
