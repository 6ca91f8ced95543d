const MIB = 1024 * 1024;

/** Input past one of these is refused with `limit_exceeded` or `invalid_params`. The reference page lists them. */
export const LIMITS = {
  /** Room for the largest upload in base64. */
  frameBytes: 96 * MIB,
  handshakeBytes: 16 * 1024,
  handshakeMs: 5_000,
  /** The host takes no more requests from a client that has this much left to read. */
  unreadBytes: 4 * MIB,
  uploadBytes: 64 * MIB,
  htmlBytes: 64 * MIB,
  nesting: 64,
  requestsInFlight: 1024,
  connections: 512,
  sessions: 64,
  tabsPerSession: 50,
  typedCharacters: 10_000,
  timeoutMs: 24 * 60 * 60 * 1000,
} as const;

export const LIMIT_NAMES: Record<keyof typeof LIMITS, string> = {
  frameBytes: "One request",
  handshakeBytes: "The handshake",
  handshakeMs: "Time until the handshake",
  unreadBytes: "Replies that a client leaves unread before its requests have to wait",
  uploadBytes: "The files of one upload",
  htmlBytes: "HTML, or a script's result",
  nesting: "Levels of nesting in params",
  requestsInFlight: "Requests in flight on one connection",
  connections: "Connections to one browser",
  sessions: "Live sessions in one browser",
  tabsPerSession: "Tabs in one session",
  typedCharacters: "Characters for `type`",
  timeoutMs: "A timeout",
};
