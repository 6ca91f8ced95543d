/** Every error code, with the CLI's exit code for it. */
export const EXIT_CODES = {
  invalid_params: 1,
  not_found: 1,
  ambiguous_target: 1,
  stale_ref: 1,
  value_rejected: 1,
  tab_gone: 1,
  tab_leased: 1,
  session_ended: 1,
  permission_denied: 1,
  limit_exceeded: 1,
  unsupported: 1,
  no_browser_connected: 1,
  multiple_browsers_online: 1,
  user_aborted: 2,
  user_in_control: 2,
  cancelled: 2,
  connection_lost: 2,
  protocol_error: 2,
  cdp_failed: 3,
  navigation_failed: 3,
  script_error: 3,
  timeout: 4,
  unknown_method: 5,
  version_too_old: 5,
} as const;

export type ErrorCode = keyof typeof EXIT_CODES;
export type ErrorData = Record<string, unknown>;

export interface WireError {
  code: ErrorCode;
  message: string;
  hint: string;
  data: ErrorData;
}

/** A failure written for an agent: the message names the cause, and the hint says what to do next. */
export class TabreinError extends Error {
  override readonly name = "TabreinError";
  readonly code: ErrorCode;
  readonly hint: string;
  readonly data: ErrorData;

  constructor(code: ErrorCode, message: string, hint: string, data: ErrorData = {}) {
    super(message);
    this.code = code;
    this.hint = hint;
    this.data = data;
  }

  static fromWire({ code, message, hint, data }: WireError): TabreinError {
    return new TabreinError(code, message, hint, data);
  }

  /** Gives an unexpected exception the code of the layer that caught it. */
  static from(error: unknown, code: ErrorCode): TabreinError {
    if (error instanceof TabreinError) return error;
    return new TabreinError(code, messageOf(error), "check the state with `tabrein status` before you try again");
  }

  get exitCode(): number {
    return EXIT_CODES[this.code] ?? 1;
  }

  withData(more: ErrorData): TabreinError {
    return new TabreinError(this.code, this.message, this.hint, { ...this.data, ...more });
  }

  toWire(): WireError {
    return { code: this.code, message: this.message, hint: this.hint, data: this.data };
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is TabreinError {
  return error instanceof TabreinError && codes.includes(error.code);
}

/** Whether an error is about more than its step: the person has said no, or nobody knows what was done. */
export function endsAllSteps(error: unknown): boolean {
  return (
    hasCode(error, "user_aborted", "user_in_control", "permission_denied", "cancelled", "session_ended", "tab_gone") ||
    hasCode(error, "connection_lost", "no_browser_connected", "multiple_browsers_online", "version_too_old") ||
    (hasCode(error, "not_found") && error.data.reason === "unknown_session")
  );
}
