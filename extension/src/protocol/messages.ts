import type { WireError } from "./errors.ts";

export type RequestId = string | number;
export type Params = Record<string, unknown>;

/** Microseconds. A phase is present only when it was measured. */
export interface Timing {
  cli_startup_us?: number;
  connect_us?: number;
  queue_us?: number;
  transport_us?: number;
  /** The part of `extension_us` in which it waited for the person. */
  person_us?: number;
  extension_us?: number;
  extension_non_cdp_us?: number;
  cdp_us?: number;
  cdp_span_us?: number;
  total_us?: number;
}

export interface RequestMessage {
  id: RequestId;
  method: string;
  params: Params;
  /** Asks for `timing` in the reply. */
  timing?: boolean;
  /** Tags the request in the operation log. */
  run_id?: string;
  step?: ScriptStep;
}

/** Marks a request as a step of a script. It waits for as long as the person takes, and its result has `tab_url`. */
export interface ScriptStep {
  /** The script's name and the step's number, for the operation log. */
  of: string;
  index: number;
  /** For a recipe: the only site that the step may use. */
  site?: string;
}

/** `id` is null when the request was too broken to have one. */
export type ReplyMessage = { id: RequestId | null; timing?: Timing } & ({ result: unknown } | { error: WireError });

export type EventName = `session.${"user_interrupt" | "user_resumed" | "window_closed" | "ended"}` | "flow.step";

export interface EventMessage {
  event: EventName;
  payload: Params;
}

export type ServerMessage = ReplyMessage | EventMessage;

/** The methods that belong to the connection itself, which hosts and clients have to know. */
export const HANDSHAKE = "system.handshake";
export const PING = "system.ping";
export const CANCEL = "cancel";

export interface Handshake {
  token: string;
  /** The agent's name, which the person sees. */
  client?: string;
  /** Lets an owner reclaim its sessions after a host restart. Keep it secret. */
  client_id?: string;
  owns_sessions?: boolean;
}

export interface HandshakeResult {
  browser_instance_id: string;
  browser_name: string;
  client_id: string;
  /** The host's version. */
  version: string;
  extension_version: string;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
