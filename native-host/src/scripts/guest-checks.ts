/** A locator, the page or `tabrein`, as a script has them. */
export type Handle = Record<string, (...args: unknown[]) => Promise<unknown>>;

export interface CheckTools {
  call(subject: Handle, name: string, ...args: unknown[]): Promise<unknown>;
  page: Handle;
  tabrein: Handle;
  isHandle(value: unknown): boolean;
  /** Fails the script if the work fails and nothing awaits it. A lazy one begins only once something does. */
  watched(start: () => Promise<unknown>, isLazy: boolean): Promise<unknown>;
}

export interface Checks {
  expect(subject: unknown): object;
  /** The page's waits that take a function or a pattern of the script's. */
  waits: Record<string, (wanted: unknown, options?: Options) => Promise<unknown>>;
}

interface Options {
  timeout?: number;
  ignoreCase?: boolean;
}

/** How to read the actual value, and whether it is as expected. */
type Matcher = [read: () => unknown, passes: (actual: never) => boolean];

/**
 * `expect` and the waits for an address, which read the page again until the script's condition holds. As with `guest`,
 * this function's source runs inside QuickJS, and so does each pattern of the script's.
 */
export function guestChecks({ call, page, tabrein, isHandle, watched }: CheckTools): Checks {
  /** Equal values give equal texts. */
  const canonical = (_: string, part: unknown): unknown => {
    if (part instanceof Set || part instanceof Map) return [...part];
    const isPlain = part?.constructor === Object;
    return isPlain ? Object.fromEntries(Object.entries(part as object).sort(([a], [b]) => (a < b ? -1 : 1))) : part;
  };
  const show = (value: unknown): string =>
    (typeof value === "object" && !(value instanceof RegExp)) || typeof value === "string"
      ? JSON.stringify(value, canonical)
      : String(value);

  async function until(
    [read, passes]: Matcher,
    timeoutMs: number,
    describe: (actual: unknown) => Error,
  ): Promise<unknown> {
    const deadline = Date.now() + timeoutMs;
    for (let pauseMs = 100; ; pauseMs = Math.min(2 * pauseMs, 1000)) {
      const actual = await read();
      if (passes(actual as never)) return actual;
      if (Date.now() >= deadline) throw describe(actual);
      await call(page, "waitForTimeout", Math.min(pauseMs, deadline - Date.now()));
    }
  }

  function hasText(actual: string | null, wanted: unknown, isWhole: boolean, { ignoreCase }: Options = {}): boolean {
    const plain = (text: unknown): string =>
      (ignoreCase ? String(text).toLowerCase() : String(text)).replace(/\s+/g, " ").trim();
    if (actual === null) return false;
    if (wanted instanceof RegExp) return plain(actual).search(wanted) >= 0;
    return isWhole ? plain(actual) === plain(wanted) : plain(actual).includes(plain(wanted));
  }

  /** A string is a glob for the whole address. One that begins with `/` leaves out the origin. */
  function isAt(address: string, wanted: unknown, forFunction: unknown): boolean {
    if (typeof wanted === "function") return wanted(forFunction);
    if (wanted instanceof RegExp) return address.search(wanted) >= 0;
    const glob = String(wanted).replace(
      /\*\*?|[\\^$.+?()[\]{}|]/g,
      (mark) => ({ "**": ".*", "*": "[^/]*" })[mark] ?? `\\${mark}`,
    );
    return new RegExp(`^${glob.startsWith("/") ? "\\w+://[^/]+" : ""}${glob}/?$`).test(address);
  }

  const address = async (): Promise<unknown> => ((await call(tabrein, "get", "url")) as { value: string }).value;

  function matchersOfHandle(subject: Handle): Record<string, (...args: never[]) => Matcher> {
    const by =
      (name: string, ...args: unknown[]) =>
      (): unknown =>
        call(subject, name, ...args);
    const is =
      (name: string, option: string = "") =>
      (options: Record<string, unknown> = {}): Matcher => [
        by(name),
        (actual: unknown) => Boolean(actual) === (options[option] ?? true),
      ];
    const text =
      (isWhole: boolean) =>
      (wanted: unknown, options: Options): Matcher =>
        Array.isArray(wanted)
          ? [
              by("allInnerTexts"),
              (all: string[]) =>
                isWhole
                  ? all.length === wanted.length && all.every((each, at) => hasText(each, wanted[at], true, options))
                  : wanted.every((one) => all.some((each) => hasText(each, one, false, options))),
            ]
          : [by("innerText"), (actual: string) => hasText(actual, wanted, isWhole, options)];
    const attribute = (name: string, wanted: unknown): Matcher => [
      by("getAttribute", name),
      (actual: string | null) => (wanted === undefined ? actual !== null : hasText(actual, wanted, true)),
    ];
    return {
      toBeVisible: is("isVisible", "visible"),
      toBeAttached: is("count", "attached"),
      toBeHidden: is("isHidden"),
      toBeEnabled: is("isEnabled", "enabled"),
      toBeDisabled: is("isDisabled"),
      toBeEditable: is("isEditable", "editable"),
      toBeChecked: is("isChecked", "checked"),
      toBeEmpty: () => [by("innerText"), (actual: string) => actual === ""],
      toHaveText: text(true),
      toContainText: text(false),
      toHaveValue: (wanted: unknown) => [by("inputValue"), (actual: string) => hasText(actual, wanted, true)],
      toHaveCount: (wanted: number) => [by("count"), (actual: number) => actual === wanted],
      toHaveAttribute: attribute,
      toHaveCSS: (name: string, wanted: unknown) => [
        async () => ((await call(tabrein, "get", "style", subject, name)) as { value: string }).value,
        (actual: string) => hasText(actual, wanted, true),
      ],
      toHaveClass: (wanted: unknown) => attribute("class", wanted),
      toHaveTitle: (wanted: unknown) => [by("title"), (actual: string) => hasText(actual, wanted, true)],
      toHaveURL: (wanted: unknown) => [address, (actual: string) => isAt(actual, wanted, new URL(actual))],
    };
  }

  const OF_VALUES: Record<string, (actual: never, wanted: never) => boolean> = {
    toBe: Object.is,
    toEqual: (actual, wanted) => show(actual) === show(wanted),
    toBeTruthy: Boolean,
    toBeFalsy: (actual) => !actual,
    toBeNull: (actual) => actual === null,
    toBeDefined: (actual) => actual !== undefined,
    toContain: (actual: string, wanted) => actual.includes(wanted),
    toMatch: (actual: string, wanted) => hasText(actual, wanted, false),
    toHaveLength: (actual: string, wanted) => actual.length === wanted,
    toBeGreaterThan: (actual, wanted) => actual > wanted,
    toBeLessThan: (actual, wanted) => actual < wanted,
  };

  function expect(subject: unknown, not: boolean = false): object {
    const matchers = isHandle(subject) ? matchersOfHandle(subject as Handle) : undefined;
    const check = (name: string, args: never[]): unknown => {
      const names = Object.keys(matchers ?? OF_VALUES);
      if (!names.includes(name)) throw new TypeError(`expect has no ${name} here, but ${names.join(", ")}`);
      // It is made now, when the stack has the script's line.
      const error = new Error();
      const describe = (actual: unknown): Error =>
        Object.assign(error, {
          message: `expected ${not ? "not." : ""}${name}(${args.map(show).join(", ")}), but got ${show(actual)}`,
        });
      const [read, passes] = matchers?.[name]?.(...args) ?? [];
      const { timeout = 5000 }: Options = args.at(-1) ?? {};
      if (read && passes)
        return watched(
          () => until([read, (actual) => passes(actual) !== not], timeout, describe).then(() => {}),
          false,
        );
      if (OF_VALUES[name]?.(subject as never, args[0] as never) === not) throw describe(subject);
      return undefined;
    };
    return new Proxy(
      {},
      { get: (_, name) => (name === "not" ? expect(subject, !not) : (...args: never[]) => check(String(name), args)) },
    );
  }

  /** It is lazy, so that one which is written before its click does not hold that up. */
  function wait(name: string, matcher: Matcher, wanted: unknown, { timeout }: Options = {}): Promise<unknown> {
    const error = Object.assign(new Error(), { name: "TimeoutError" });
    const describe = (actual: unknown): Error =>
      Object.assign(error, {
        message: `${name}(${show(wanted)}) was in vain${actual ? `: it is ${show(actual)}` : ""}`,
      });
    return watched(() => until(matcher, timeout || 10_000, describe), true);
  }

  function waitForExchange(name: string, wanted: unknown, options?: Options): Promise<unknown> {
    const since = new Date().toISOString();
    const read = async (): Promise<unknown> => {
      const { entries } = (await call(tabrein, "network", { limit: 1000 })) as {
        entries: { at: string; url: string; method: string; status: number | null }[];
      };
      for (const { at, url, method, status } of entries) {
        const request = { url: () => url, method: () => method };
        const response = {
          url: () => url,
          status: () => status,
          ok: () => Number(status) < 300,
          request: () => request,
        };
        const seen = name === "waitForRequest" ? request : status && response;
        if (at >= since && seen && isAt(url, wanted, seen)) return seen;
      }
      return undefined;
    };
    return wait(name, [read, Boolean], wanted, options);
  }

  return {
    expect: (subject) => expect(subject),
    waits: {
      waitForURL: (wanted, options) =>
        wait("waitForURL", [address, (actual: string) => isAt(actual, wanted, new URL(actual))], wanted, options),
      waitForResponse: (wanted, options) => waitForExchange("waitForResponse", wanted, options),
      waitForRequest: (wanted, options) => waitForExchange("waitForRequest", wanted, options),
    },
  };
}
