import type { guestChecks, Handle } from "./guest-checks.ts";

/** One call in a chain such as `page.getByRole("row").first()`. A namespace, such as `keyboard`, has no arguments. */
export interface Link {
  name: string;
  args?: unknown[];
}

export interface GuestSetup {
  vars: Record<string, string>;
  input: unknown;
  url: string;
  /** The methods that give a locator, and so send nothing. */
  builders: string[];
}

/** A thrown value. `step` is the id of the step that it is the failure of. */
export interface Thrown {
  name: string;
  message: string;
  stack: string;
  step?: number;
}

export type FromGuest =
  | { type: "step"; id: number; chain: Link[]; name: string; args: unknown[]; stack: string }
  | { type: "log"; text: string }
  | { type: "url"; address: string; base?: string }
  | { type: "returned"; json?: string }
  | { type: "threw"; thrown: Thrown };

export interface StepOutcome {
  id: number;
  url: string;
  value?: unknown;
  error?: { name: string; message: string; code: string };
}

/**
 * What a script finds around it. This function's source is run inside QuickJS, so it may use nothing from outside itself.
 * It only describes calls: the host gives them their meaning, and trusts nothing that comes from here. It returns the
 * function that gets each step's outcome.
 */
export function guest(
  toHost: (json: string) => string,
  setupJson: string,
  makeChecks: typeof guestChecks,
  main: () => Promise<unknown>,
): (json: string) => void {
  const setup: GuestSetup = JSON.parse(setupJson);
  const chains = new WeakMap<object, Link[]>();
  const waiting = new Map<number, (outcome: StepOutcome) => void>();
  /** The waits that nothing has awaited yet, each with the error that says so. */
  const unawaited = new Map<object, Error>();
  let [url, lastId] = [setup.url, 0];

  function toJson(value: unknown): string {
    return JSON.stringify(value, (_, part) => {
      if (chains.has(part)) return { $chain: chains.get(part) };
      if (typeof part?.then === "function") throw new TypeError("a value is still a promise: an `await` is missing");
      if (part instanceof RegExp) return { $regexp: part.source, flags: part.flags };
      if (part instanceof Map || part instanceof Set) return part instanceof Map ? Object.fromEntries(part) : [...part];
      if (typeof part === "function") return { $function: String(part) };
      return part instanceof Error || typeof part === "bigint" ? String(part) : part;
    });
  }

  function tell(message: FromGuest): Record<string, unknown> {
    const answer = JSON.parse(toHost(toJson(message)));
    if (answer.refusal) throw Object.assign(new TypeError(answer.refusal), { step: answer.step });
    return answer;
  }

  function fail(error: unknown): void {
    const {
      name = "",
      message = String(error),
      stack = "",
      step,
    }: Partial<Thrown> = error instanceof Error ? error : {};
    tell({ type: "threw", thrown: { name, message, stack, step } });
  }

  function watched(begin: () => Promise<unknown>, isLazy: boolean): Promise<unknown> {
    let [started, isAwaited]: [Promise<unknown> | undefined, boolean] = [undefined, false];
    const start = (): Promise<unknown> => {
      started ??= begin().catch((error) => (isAwaited ? Promise.reject(error) : fail(error)));
      return started;
    };
    const awaited = (): Promise<unknown> => {
      isAwaited = true;
      unawaited.delete(start);
      return start();
    };
    if (isLazy) unawaited.set(start, new TypeError("nothing has waited for this: an `await` is missing"));
    else void start();
    return {
      // biome-ignore lint/suspicious/noThenProperty: it stands for a promise, and notes whether anything waits for it
      then: (onValue, onError) => awaited().then(onValue, onError),
      catch: (onError) => awaited().catch(onError),
      finally: (onEnd) => awaited().finally(onEnd),
    } as Promise<unknown>;
  }

  function step(chain: Link[], name: string, args: unknown[]): Promise<unknown> {
    const [id, stack = ""] = [++lastId, new Error().stack];
    const send = (): Promise<unknown> => {
      tell({ type: "step", id, chain, name, args, stack });
      return new Promise((resolve, reject) =>
        waiting.set(id, ({ value, error }) =>
          error ? reject(Object.assign(new Error(), error, { step: id })) : resolve(value),
        ),
      );
    };
    return watched(send, name === "waitForNavigation");
  }

  /** The browser needs a dialog's answer before the action that opens it, so the handler is asked now. */
  function listen(chain: Link[], name: string, [event, handler]: unknown[]): unknown {
    if (event !== "dialog" || typeof handler !== "function") return step(chain, name, [event]);
    const answer = (...args: unknown[]): Promise<unknown> => step(chain, name, [event, ...args]);
    const unknown = (): never => {
      throw new TypeError(
        "a dialog is answered before its text is known: only call accept() or dismiss(), and the reply has the text",
      );
    };
    const dialog = {
      accept: (text?: string) => answer(true, text),
      dismiss: () => answer(false),
      message: unknown,
      type: unknown,
    };
    return Promise.resolve(handler(dialog)).catch(fail);
  }

  /** The next click becomes the command `download`, or a part of `upload`. */
  function awaitEvent(event: unknown): Promise<unknown> {
    void step([], "waitForEvent", [event]);
    const call = (name: string, ...args: unknown[]): Promise<unknown> => step([{ name: "event" }], name, args);
    return watched(async () => {
      if (event === "filechooser") return { setFiles: (files: unknown) => call("setFiles", files) };
      const file = String(await call("path"));
      const suggestedFilename = (): string | undefined => file.split(/[/\\]/).at(-1);
      return { suggestedFilename, path: () => call("path"), saveAs: (path: unknown) => call("saveAs", path) };
    }, true);
  }

  /** JSON would drop a condition whose variable is misspelt, and the locator would then match every row. */
  function keepingUndefined(options: unknown): unknown {
    if (chains.has(options as object) || options?.constructor !== Object) return options;
    const entries = Object.entries(options as object);
    return Object.fromEntries(
      entries.map(([key, value]) => [key, /^(?:name|has)/.test(key) ? (value ?? null) : value]),
    );
  }

  function handle(chain: Link[]): Handle {
    const get = (_: object, name: string | symbol): unknown => {
      if (typeof name === "symbol" || name === "then" || name === "toJSON") return undefined;
      if (/^(?:keyboard|mouse)$/.test(name)) return handle([...chain, { name }]);
      const isOfPage = chain.length === 0;
      if (isOfPage && name === "page") return handle([]);
      return (...args: unknown[]): unknown => {
        if (isOfPage && name === "url") return url;
        if (isOfPage && (name === "on" || name === "once")) return listen(chain, name, args);
        if (isOfPage && name === "waitForEvent") return awaitEvent(args[0]);
        if (isOfPage && Object.hasOwn(waits, name)) return waits[name]?.(args[0], args[1] as object);
        if (!setup.builders.includes(name)) return step(chain, name, args);
        return handle([...chain, { name, args: args.map(keepingUndefined) }]);
      };
    };
    const proxy = new Proxy({}, { get });
    chains.set(proxy, chain);
    return proxy;
  }

  function responseOf({ address, status }: { address: string; status: number }): object {
    return {
      url: () => address,
      status: () => status,
      ok: () => status < 300,
      toJSON: () => ({ url: address, status }),
    };
  }

  class URL {
    declare href: string;

    constructor(address: unknown, base?: unknown) {
      const { query, ...parts } = tell({
        type: "url",
        address: String(address),
        base: base === undefined ? undefined : String(base),
      });
      const searchParams = Object.freeze({
        get: (name: string) => (query as string[][]).find(([key]) => key === name)?.[1] ?? null,
      });
      Object.freeze(Object.assign(this, parts, { searchParams, toString: () => this.href, toJSON: () => this.href }));
    }
  }

  const log = (...values: unknown[]): void =>
    void tell({
      type: "log",
      text: values
        .map((value) => (typeof value === "object" && !(value instanceof Error) ? toJson(value) : String(value)))
        .join(" "),
    });
  const [page, tabrein] = [handle([]), handle([{ name: "tabrein" }])];
  const { expect, waits } = makeChecks({
    ...{ page, tabrein, watched },
    call: (subject, name, ...args) => step(chains.get(subject) ?? [], name, args),
    isHandle: (value) => chains.has(value as object),
  });
  Object.assign(globalThis, {
    ...{ page, tabrein, expect },
    vars: setup.vars,
    input: setup.input,
    console: { log, info: log, warn: log, error: log, debug: log, table: log },
    URL,
    setTimeout: (callback: () => void, ms: number = 0) =>
      void step([], "waitForTimeout", [ms]).then(callback).catch(fail),
  });
  main()
    .then((value) => {
      for (const error of unawaited.values()) throw error;
      tell({ type: "returned", json: toJson(value) });
    })
    .catch(fail);

  return (json) => {
    const outcome: StepOutcome = JSON.parse(json, (_, part) =>
      part?.$chain ? handle(part.$chain) : part?.$response ? responseOf(part.$response) : part,
    );
    url = outcome.url;
    waiting.get(outcome.id)?.(outcome);
    waiting.delete(outcome.id);
  };
}
