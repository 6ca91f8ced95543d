import { isPlaceholder, mapStrings } from "#protocol/flow-variables.ts";
import { isRecord } from "#protocol/messages.ts";
import type { SecrecyMap } from "#protocol/secrecy.ts";
import { clip } from "#protocol/text.ts";
import { MASK } from "../../common/page-api.ts";
import { isCredentialName, maskCredentials, maskSentCredentials } from "./credentials.ts";
import { maskSecrets, type SecretPattern } from "./secret-patterns.ts";

type Secrets = readonly SecretPattern[];

const UNMARKED: SecrecyMap = {};

/**
 * A copy of a result, an error or an event with its secrets masked. Typed secrets are masked in every text that `marks`
 * does not exempt, so a field that nobody has thought about is safe.
 */
export function redact<Value>(value: Value, marks: SecrecyMap, secrets: Secrets): Value {
  return redactField(value, marks, secrets) as Value;
}

function redactField(value: unknown, marks: SecrecyMap, secrets: Secrets): unknown {
  const { secrecy, fields, maxLength } = marks;
  if (secrecy === "own" || secrecy === "revealed") return value;
  if (secrecy === "reusable")
    return mapStrings(value, (text) => (isPlaceholder(text) ? text : maskSecrets(text, notOrdinary(secrets))), []);
  if (secrecy === "captured" || secrecy === "sent") {
    const masked = redactCaptured(secrecy === "sent" ? mapStrings(value, maskSentCredentials, []) : value, secrets);
    return maxLength ? mapStrings(masked, (text) => clip(text, maxLength), []) : masked;
  }
  if (secrecy === "captured-json") return JSON.stringify(redactCaptured(JSON.parse(String(value)), secrets));
  if (!fields && secrets.length === 0) return value;
  if (typeof value === "string") return maskSecrets(value, secrets);
  if (Array.isArray(value)) return value.map((item) => redactField(item, marks, secrets));
  if (!isRecord(value)) return value;
  return mapRecord(value, fields ? [] : secrets, (field, name) => {
    const own = fields?.get(name) ?? UNMARKED;
    return own.bytesIf && value[own.bytesIf] ? field : redactField(field, own, secrets);
  });
}

/** A copy in which `change` has been applied to each text from the page's console or network. */
export function mapCaptured<Value>(value: Value, marks: SecrecyMap, change: (text: string) => string): Value {
  const { secrecy, fields } = marks;
  if (secrecy === "captured" || secrecy === "sent") return mapStrings(value, change, []) as Value;
  if (fields && Array.isArray(value)) return value.map((item) => mapCaptured(item, marks, change)) as Value;
  if (!fields || !isRecord(value)) return value;
  return mapRecord(value, [], (field, name) => {
    const own = fields.get(name) ?? UNMARKED;
    return own.bytesIf && value[own.bytesIf] ? field : mapCaptured(field, own, change);
  }) as Value;
}

/** A text from the page's console or network. */
export function redactCapturedText(text: string, secrets: Secrets): string {
  return maskSecrets(maskCredentials(text), secrets, true);
}

/** Headers come as a record, and in HAR files and traces as a list of names and values. */
function redactCaptured(value: unknown, secrets: Secrets): unknown {
  if (typeof value === "string") return redactCapturedText(value, secrets);
  if (Array.isArray(value)) return value.map((item) => redactCaptured(item, secrets));
  if (!isRecord(value)) return value;
  return mapRecord(value, secrets, (field, name) =>
    typeof field === "string" && isCredentialName(name === "value" ? String(value.name) : name)
      ? MASK
      : redactCaptured(field, secrets),
  );
}

function notOrdinary(secrets: Secrets): Secrets {
  return secrets.filter(({ isOrdinary }) => !isOrdinary);
}

/** A page can choose the keys too. An ordinary word stays in them, since it is more likely a name of the format. */
function mapRecord(
  record: Record<string, unknown>,
  secrets: Secrets,
  change: (field: unknown, name: string) => unknown,
): Record<string, unknown> {
  const inKeys = notOrdinary(secrets);
  return Object.fromEntries(
    Object.entries(record).map(([name, field]) => [maskSecrets(name, inKeys), change(field, name)]),
  );
}
