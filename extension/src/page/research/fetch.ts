import { messageOf, TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import type { PageValue } from "../../common/page-api.ts";
import { maskText } from "../aria/secrets.ts";

/** A GET as the page would make it, with its cookies. The browser refuses a redirect to another origin. */
export async function fetchText(url: string, expiresAt: number): Promise<PageValue<"fetch">> {
  let size = 0;
  const capped = new TransformStream<Uint8Array, Uint8Array>({
    transform(bytes, stream): void {
      size += bytes.length;
      if (size > LIMITS.fetchBytes) stream.error();
      else stream.enqueue(bytes);
    },
  });
  try {
    const response = await fetch(url, {
      mode: "same-origin",
      credentials: "same-origin",
      signal: AbortSignal.timeout(Math.max(1, expiresAt - Date.now())),
    });
    return {
      status: response.status,
      retryAfter: response.headers.get("retry-after"),
      body: maskText(await new Response(response.body?.pipeThrough(capped)).text()),
    };
  } catch (error) {
    if (size > LIMITS.fetchBytes)
      throw new TabreinError(
        "limit_exceeded",
        `the answer has more than ${LIMITS.fetchBytes / 2 ** 20} MiB`,
        "ask for less with --limit",
      );
    throw new TabreinError(
      "navigation_failed",
      `the request failed: ${messageOf(error)}`,
      "the site may be down, or have sent it on to another one",
    );
  }
}
