export type Link = "program" | "manifest" | "extension" | "browser" | "policy" | "socket" | "round trip" | "versions";

export interface Check {
  link: Link;
  status: "ok" | "warn" | "fail";
  /** A stable name for what is wrong. */
  cause?: string;
  message: string;
  fix?: string;
}

export const REINSTALL = "run `tabrein install --renew`";
export const RELOAD = "reload Tabrein at chrome://extensions";

export function passedCheck(link: Link, message: string): Check {
  return { link, status: "ok", message };
}

export function failedCheck(link: Link, cause: string, message: string, fix: string): Check {
  return { link, status: "fail", cause, message, fix };
}

/** Downgrades a failure that may not matter, such as one in a browser that the person does not use with Tabrein. */
export function asWarning(check: Check): Check {
  return check.status === "fail" ? { ...check, status: "warn" } : check;
}
