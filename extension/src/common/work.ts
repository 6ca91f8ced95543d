/**
 * What set a request or a timer going: the agent's last `action`, an `earlier` one, the `load` of the document, or the
 * `page` by itself, as with a poll or a clock.
 */
export const CAUSES = ["action", "earlier", "load", "page"] as const;
export type Cause = (typeof CAUSES)[number];

/** The page script's word on a request that a script is about to make. `at` is as `Date.now()` counts. */
export interface RequestClaim {
  method: string;
  url: string;
  cause: Cause;
  /** Tells requests to one address apart. */
  bodyHash: string;
  at: number;
}

/** How the requests went with which an action sent something to a server. */
export type Writes = "none" | "done" | "failed";

/** What a control says of the value that it was given. One that is known to have refused it is an error. */
export interface Verdict {
  /** Why it cannot be confirmed. An empty reason goes without saying. */
  doubt?: string;
  /** For a text: what differs from the result that the routine gave, now that the app has answered. */
  filled?: { value_length: number; reformatted: boolean; value?: string };
}
