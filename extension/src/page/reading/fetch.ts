import { messageOf, TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import type { PageValue } from "../../common/page-api.ts";
import { maskText } from "../aria/secrets.ts";

/** A response's body. Undefined when it has more than `maxBytes`, of which no more are loaded. */
export async function bytesOf({ body }: Response, maxBytes: number): Promise<Uint8Array | undefined> {
  const parts: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for await (const part of body ?? []) {
    size += part.length;
    if (size > maxBytes) return undefined;
    parts.push(part);
  }
  return new Uint8Array(await new Blob(parts).arrayBuffer());
}

/** Reddit gives the seconds until its limit is reset, in every answer. They matter once no request is left. */
function retryAfterOf({ status, headers }: Response): string | null {
  const isUsedUp = status === 429 || Number.parseFloat(headers.get("x-ratelimit-remaining") ?? "") < 1;
  return headers.get("retry-after") ?? (isUsedUp ? headers.get("x-ratelimit-reset") : null);
}

/** A GET as the page would make it, with its cookies. The browser refuses a redirect to another origin. */
export async function fetchText(url: string, expiresAt: number): Promise<PageValue<"fetch">> {
  try {
    const response = await fetch(url, {
      mode: "same-origin",
      credentials: "same-origin",
      signal: AbortSignal.timeout(Math.max(1, expiresAt - Date.now())),
    });
    const bytes = await bytesOf(response, LIMITS.fetchBytes);
    if (bytes)
      return {
        status: response.status,
        retryAfter: retryAfterOf(response),
        body: maskText(new TextDecoder().decode(bytes)),
      };
  } catch (error) {
    throw new TabreinError(
      "navigation_failed",
      `the request failed: ${messageOf(error)}`,
      "the site may be down, or have sent it on to another one",
    );
  }
  throw new TabreinError(
    "limit_exceeded",
    `the answer has more than ${LIMITS.fetchBytes / 2 ** 20} MiB`,
    "ask for less with --limit",
  );
}
