import { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import { isRecord, type Params, type RequestId, type RequestMessage, type ScriptStep } from "#protocol/messages.ts";

export const MESSAGE_HINT = 'a request looks like {"id":"1","method":"system.ping","params":{}}';

export function idOf(value: unknown): RequestId | null {
  const id = isRecord(value) ? value.id : undefined;
  return (typeof id === "string" && id.length <= 256) || (typeof id === "number" && Number.isFinite(id)) ? id : null;
}

/** Checks the envelope of a request and makes it plain JSON. The extension validates its params. */
export function asRequest(value: unknown): RequestMessage {
  const id = idOf(value);
  if (!isRecord(value) || id === null)
    throw new TabreinError("protocol_error", "a request needs an id, a short string or a number", MESSAGE_HINT);
  const { method, timing, run_id: runId, step } = value;
  if (typeof method !== "string") throw new TabreinError("protocol_error", "a request needs a method", MESSAGE_HINT);
  const params = asJson(value.params ?? {}, 0);
  if (!isRecord(params)) throw new TabreinError("invalid_params", "params must be an object", MESSAGE_HINT);
  return {
    id,
    method,
    params,
    timing: timing === true || undefined,
    run_id: typeof runId === "string" ? runId.slice(0, 64) : undefined,
    step: isRecord(step) ? asStep(step) : undefined,
  };
}

function asStep({ of, index, site }: Params): ScriptStep {
  const text = (value: unknown, length: number): string => String(value).slice(0, length).toWellFormed();
  return {
    of: text(of, 100),
    index: Number.isSafeInteger(index) ? Number(index) : 0,
    site: site === undefined ? undefined : text(site, 300),
  };
}

function asJson(value: unknown, depth: number): unknown {
  // The browser's JSON parser closes the native port on half a surrogate pair or very deep nesting.
  if (typeof value === "string") return value.toWellFormed();
  if (typeof value === "bigint") return Number(value);
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof Uint8Array) return Buffer.from(value.buffer, value.byteOffset, value.length).toString("base64");
  if (depth >= LIMITS.nesting)
    throw new TabreinError("limit_exceeded", `params nest deeper than ${LIMITS.nesting} levels`, "flatten them");
  if (Array.isArray(value)) return value.map((item) => asJson(item, depth + 1));
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [key.toWellFormed(), asJson(field, depth + 1)]),
  );
}
