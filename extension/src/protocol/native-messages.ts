import type { EventMessage, ReplyMessage, RequestMessage } from "./messages.ts";

/** The native-messaging host's registered name. */
export const HOST_NAME = "com.tabrein.host";

export interface ClientIdentity {
  /** Stays the same when a client reconnects. */
  id: string;
  name: string;
  ownsSessions: boolean;
}

export interface Hello {
  type: "hello";
  browser: { id: string; name: string };
  /** The extension keeps the token, so that the next host has the same one. */
  token: string;
  version: string;
}

/** What the extension sends to the host. `connection` numbers a client's socket. */
export type ToHost =
  | Hello
  | { type: "rename"; name: string }
  | {
      type: "frame";
      connection: number;
      frame: ReplyMessage | EventMessage;
      /** The path in the message of a base64 field that a MessagePack client should get as bytes. */
      bytesAt?: string[];
    };

/** What the host sends to the extension. */
export type ToExtension =
  | { type: "ready"; version: string; unattended: boolean; isAgentsOwn: boolean }
  | { type: "refused"; reason: "duplicate_name" | "cannot_listen"; message: string }
  | { type: "renamed"; name: string; accepted: boolean }
  | { type: "opened"; connection: number; client: ClientIdentity }
  | { type: "reading"; connection: number; isBehind: boolean }
  | { type: "closed"; connection: number }
  | { type: "request"; connection: number; frame: RequestMessage };
