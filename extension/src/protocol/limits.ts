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
