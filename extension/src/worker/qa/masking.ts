import { MASK } from "../../common/page-api.ts";
import { MAIN_FRAME } from "../browser/frames.ts";
import type { Tab } from "../browser/tab.ts";
import type { Progress } from "../pipeline/progress.ts";

const CREDENTIAL =
  /authori[sz]ation|cookie|token|secret|passw|pwd|credential|api[-_]?key|session|signature|[cx]srf|jwt|^(?:x-)?auth(?!or)|^(?:otp|code|key|sig|sid|pass|pin)$/i;

/** A text in JSON under a name that says that it is a secret. */
const JSON_SECRET =
  /("(?:[\w-]{0,30}(?:passw(?:or)?d|secret|(?:access|refresh|auth|session|id|api|[cx]srf)[-_]?token|api[-_]?key)|token|jwt|otp|cv[cv])"\s*:\s*")(?:[^"\\]|\\.)+/gi;

export function isCredential(name: string): boolean {
  return CREDENTIAL.test(name);
}

export function maskedUrl(url: string): string {
  return url
    .replace(/^(\w+:\/\/)[^/?#]*@/, "$1")
    .replace(/(?<=[?&#])([^=&#?]+)=[^&#]+/g, (whole, name) => (isCredential(name) ? `${name}=${MASK}` : whole));
}

/** A text without the credentials in the addresses that it quotes. */
function withMaskedUrls(text: string): string {
  return text.replace(
    /\b(?:http|ws)s?:\/\/[^\s"'<>\\]+|(?<=^|[\s"'<=])\/[^\s"'<>\\?]{0,500}\?[^\s"'<>\\]+/g,
    maskedUrl,
  );
}

function spellingsOf(secret: string): string[] {
  return [
    secret,
    encodeURIComponent(secret.toWellFormed()),
    new URLSearchParams({ _: secret }).toString().slice(2),
    JSON.stringify(secret).slice(1, -1),
  ];
}

/** What can be masked without asking the page. */
export function withoutSecrets(text: string, secrets: Iterable<string>): string {
  return [...secrets]
    .flatMap(spellingsOf)
    .reduce((rest, secret) => rest.replaceAll(secret, MASK), withMaskedUrls(text))
    .replace(JSON_SECRET, `$1${MASK}`);
}

/** A form that is sent by GET puts what was typed into the address. The rest of it stays, so that it can be opened. */
export function withoutTypedSecrets(url: string, secrets: Iterable<string>): string {
  const spellings = [...secrets].flatMap(spellingsOf);
  return url.replace(/(?<==)[^&#]+/g, (value) => (spellings.includes(value) ? MASK : value));
}

export function withSafeAddresses<Result extends object>(result: Result, secrets: Set<string>): Result {
  if (secrets.size === 0) return result;
  const addresses = Object.entries(result).flatMap(([key, value]) =>
    /^(?:url|final_url|navigated_to|next_page)$/.test(key) && typeof value === "string"
      ? [[key, withoutTypedSecrets(value, secrets)]]
      : [],
  );
  return { ...result, ...Object.fromEntries(addresses) };
}

/** Texts from the page's console or network without credentials, card numbers, and what its secret fields hold or were given. */
export async function masked(texts: string[], { session, frames }: Tab, progress: Progress): Promise<string[]> {
  const known = texts.map((text) => withoutSecrets(text, session.secrets));
  const main = texts.length > 0 ? frames.connected.find(({ id }) => id === MAIN_FRAME) : undefined;
  const byPage = await progress
    .briefly(1000, async (brief) => main?.ask("mask", { texts: known }, brief))
    .catch(() => undefined);
  // Without a page to ask, any run of digits that could be a card number goes.
  return byPage ?? known.map((text) => text.replace(/\b\d(?:[ -]?\d){12,18}\b/g, MASK));
}
