import type { AnyCommand } from "#protocol/command.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { EventMessage } from "#protocol/messages.ts";
import { ErrorData, EventPayload } from "#protocol/schemas.ts";
import { type SecrecyMap, secrecyOf } from "#protocol/secrecy.ts";
import { MASK } from "../../common/page-api.ts";
import { inBackground } from "../base/progress.ts";
import type { Tab } from "../cdp/tab.ts";
import type { TypedSecrets } from "../features/typed-secrets.ts";
import { mapCaptured, redact } from "../policy/redact.ts";
import { maskSecrets, type SecretPattern } from "../policy/secret-patterns.ts";

export const ERROR_MARKS = secrecyOf(ErrorData);
const EVENT_MARKS = secrecyOf(EventPayload);

const resultMarks = new Map<AnyCommand, SecrecyMap>();

export function marksOf(command: AnyCommand): SecrecyMap {
  const marks = resultMarks.get(command) ?? secrecyOf(command.result);
  resultMarks.set(command, marks);
  return marks;
}

const PAGE_MASKING_MS = 1000;
const UNCHECKED = "(left out, since the page was too busy to say what is secret in it)";

/**
 * The first half of the gate out, for a command in a tab. It masks in captured texts what only the page can recognise:
 * what its secret fields hold now, and card numbers.
 */
export async function maskPageSecrets<Value>(value: Value, marks: SecrecyMap, tab: Tab): Promise<Value> {
  const found = new Set<string>();
  mapCaptured(value, marks, (text) => {
    found.add(text);
    return text;
  });
  if (found.size === 0) return value;
  const texts = [...found];
  const main = tab.frames.connectedMain;
  const answers = await inBackground(PAGE_MASKING_MS, async (progress) =>
    main?.callUnchecked("mask", { texts }, progress),
  );
  // A page that is too busy to answer may still hold secrets.
  if (!answers && main && !main.gone) return mapCaptured(value, marks, () => UNCHECKED);
  const masked = new Map(texts.map((text, index) => [text, answers?.[index]]));
  // Without a page to ask, any run of digits that could be a card number goes.
  return mapCaptured(value, marks, (text) => masked.get(text) ?? text.replace(/\b\d(?:[ -]?\d){12,18}\b/g, MASK));
}

/** The gate out, for one request or one event. Clients write their files from what has passed it. */
export class GateOut {
  readonly #secrets: TypedSecrets;
  /** A session that ends during the request takes its secrets along, and the reply may still have them. */
  readonly #atStart: readonly SecretPattern[];

  constructor(secrets: TypedSecrets) {
    this.#secrets = secrets;
    this.#atStart = secrets.patterns;
  }

  result(command: AnyCommand, result: unknown): unknown {
    return redact(result, marksOf(command), this.#patterns);
  }

  error({ code, message, hint, data }: TabreinError): TabreinError {
    const patterns = this.#patterns;
    return new TabreinError(
      code,
      maskSecrets(message, patterns),
      maskSecrets(hint, patterns),
      redact(data, ERROR_MARKS, patterns),
    );
  }

  event({ event, payload }: EventMessage): EventMessage {
    return { event, payload: redact(payload, EVENT_MARKS, this.#patterns) };
  }

  get #patterns(): readonly SecretPattern[] {
    const now = this.#secrets.patterns;
    return now === this.#atStart ? now : [...now, ...this.#atStart];
  }
}
