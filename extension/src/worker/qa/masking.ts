import { MASK } from "../../protocol/page-api.ts";
import { MAIN_FRAME } from "../browser/frames.ts";
import type { Tab } from "../browser/tab.ts";
import type { Progress } from "../pipeline/progress.ts";

const CREDENTIAL =
  /authori[sz]ation|cookie|token|secret|passw|pwd|credential|api[-_]?key|session|signature|[cx]srf|^(?:x-)?auth|^(?:otp|code|key|sig|sid)$/i;

export function maskedHeaders(headers: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [
      name,
      CREDENTIAL.test(name) ? MASK : /^(?:referer|location)$/i.test(name) ? maskedUrl(value) : value,
    ]),
  );
}

export function maskedUrl(url: string): string {
  return url
    .replace(/^(\w+:\/\/)[^/?#]*@/, "$1")
    .replace(/(?<=[?&#])([^=&#]+)=[^&#]*/g, (whole, name) => (CREDENTIAL.test(name) ? `${name}=${MASK}` : whole));
}

/** Texts from the page's console or network without card numbers, and without what its secret fields hold or were given. */
export async function masked(texts: string[], { session, frames }: Tab, progress: Progress): Promise<string[]> {
  const spellings = [...session.secrets].flatMap((secret) => [
    secret,
    encodeURIComponent(secret.toWellFormed()),
    new URLSearchParams({ _: secret }).toString().slice(2),
    JSON.stringify(secret).slice(1, -1),
  ]);
  const known = texts.map((text) =>
    spellings
      .reduce((rest, secret) => rest.replaceAll(secret, MASK), text)
      .replace(/("(?:password|passwd|otp|cvc|cvv)"\s*:\s*")(?:[^"\\]|\\.)*/gi, `$1${MASK}`),
  );
  const main = texts.length > 0 ? frames.connected.find(({ id }) => id === MAIN_FRAME) : undefined;
  const byPage = await progress
    .briefly(1000, async (brief) => main?.ask("mask", { texts: known }, brief))
    .catch(() => undefined);
  // Without a page to ask, any run of digits that could be a card number goes.
  return byPage ?? known.map((text) => text.replace(/\b\d(?:[ -]?\d){12,18}\b/g, MASK));
}
