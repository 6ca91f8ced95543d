const MIB = 1024 * 1024;

/** Input past one of these is refused with `limit_exceeded` or `invalid_params`. The reference page lists them. */
export const LIMITS = {
  /** Room for the largest upload in base64. */
  messageBytes: 96 * MIB,
  handshakeBytes: 16 * 1024,
  handshakeMs: 5_000,
  /** The host takes no more requests from a client that has this much left to read. */
  unreadBytes: 4 * MIB,
  uploadBytes: 64 * MIB,
  htmlBytes: 64 * MIB,
  fetchBytes: 8 * MIB,
  tableRows: 100_000,
  tableColumns: 1000,
  tableCharacters: 16_000_000,
  recordBytes: MIB,
  flowBytes: 4 * MIB,
  flowSteps: 5000,
  bufferedEntries: 1000,
  nesting: 64,
  requestsInFlight: 1024,
  connections: 512,
  sessions: 64,
  tabsPerSession: 50,
  typedCharacters: 10_000,
  askedScriptCharacters: 1_000_000,
  timeoutMs: 24 * 60 * 60 * 1000,
} as const;

export const LIMIT_NAMES: Record<keyof typeof LIMITS, string> = {
  messageBytes: "One request",
  handshakeBytes: "The handshake",
  handshakeMs: "Time until the handshake",
  unreadBytes: "Replies that a client leaves unread before its requests have to wait",
  uploadBytes: "The files of one upload",
  htmlBytes: "HTML, a trace, or a script's result",
  fetchBytes: "The answer to a site reader's request",
  tableRows: "Rows that `table` gives",
  tableColumns: "Columns that `table` gives",
  tableCharacters: "Characters that `table` gives",
  recordBytes: "A note, or a record for `append`",
  flowBytes: "A flow file",
  flowSteps: "Steps in one flow",
  bufferedEntries: "Console messages, and requests, that a tab keeps",
  nesting: "Levels of nesting in params",
  requestsInFlight: "Requests in flight on one connection",
  connections: "Connections to one browser",
  sessions: "Live sessions in one browser",
  tabsPerSession: "Tabs in one session",
  typedCharacters: "Characters for `type`",
  askedScriptCharacters: "Characters in a script that the person has to allow",
  timeoutMs: "A timeout",
};
