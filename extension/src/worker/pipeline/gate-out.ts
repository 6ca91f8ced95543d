import type { AnyCommand } from "#protocol/command.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { EventMessage } from "#protocol/messages.ts";
import { ErrorData, EventPayload } from "#protocol/schemas.ts";
import { type SecrecyMap, secrecyOf } from "#protocol/secrecy.ts";
import type { TypedSecrets } from "../features/typed-secrets.ts";
import { redact } from "../policy/redact.ts";
import { maskSecrets, type SecretPattern } from "../policy/secret-patterns.ts";

const ERROR_MARKS = secrecyOf(ErrorData);
const EVENT_MARKS = secrecyOf(EventPayload);

const resultMarks = new Map<AnyCommand, SecrecyMap>();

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
    const marks = resultMarks.get(command) ?? secrecyOf(command.result);
    resultMarks.set(command, marks);
    return redact(result, marks, this.#patterns);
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
