import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseDuration } from "./duration.ts";
import { TabreinError } from "./errors.ts";
import { printable, quote } from "./text.ts";
import { bareUrl, parseWebUrl } from "./url.ts";

const SEEDED = { seed: 1, numRuns: 500 };

const codeOf = (work) => {
  try {
    work();
    return "accepted";
  } catch (error) {
    return error instanceof TabreinError ? error.code : error;
  }
};

describe("durations", () => {
  test("are read in every unit", () => {
    const unit = fc.constantFrom(["", 1], ["ms", 1], ["s", 1000], [" S", 1000], ["m", 60_000], ["h", 3_600_000]);
    fc.assert(
      fc.property(
        fc.nat(100_000),
        unit,
        (amount, [suffix, ms]) => parseDuration(` ${amount}${suffix}`) === amount * ms,
      ),
      SEEDED,
    );
    expect(parseDuration("1.5s")).toBe(1500);
  });

  test("are either a whole number of milliseconds or refused, whatever is typed", () => {
    const unit = fc.constantFrom("0", "1", "9".repeat(160), ".", " ", "-", "e", "m", "s", "h", "٣");
    fc.assert(
      fc.property(fc.string({ unit, maxLength: 5 }), (text) => {
        const code = codeOf(() => parseDuration(text));
        return code === "invalid_params" || (code === "accepted" && Number.isSafeInteger(parseDuration(text)));
      }),
      SEEDED,
    );
  });

  test.for(["", "-1s", "1e3", "1,5s", "2 days", "s", "NaN", "0x10"])("refuse %j", (text) => {
    expect(codeOf(() => parseDuration(text))).toBe("invalid_params");
  });
});

describe("addresses", () => {
  test.for([
    ["example.com/a?b", "https://example.com/a?b"],
    ["localhost:3000", "http://localhost:3000/"],
    [" HTTP://Example.com ", "http://example.com/"],
  ])("read %j", ([typed, url]) => {
    expect(parseWebUrl(typed)).toBe(url);
  });

  test("lose their credentials, query and fragment for the log", () => {
    expect(bareUrl("https://ann:pw@example.com/a;jsessionid=1/b?token=1#x")).toBe("https://example.com/a/b");
  });
});

test("quoted text reads back as it was, and holds no ref, line break or control character", () => {
  fc.assert(
    fc.property(
      fc.string({
        unit: fc.oneof(
          fc.constantFrom("@e1", '"', "\\", "\x1b", "\x9b", "\u202e", "\u2028", "\ud800"),
          fc.string({ unit: "binary", maxLength: 1 }),
        ),
      }),
      (text) => {
        expect(JSON.parse(quote(text))).toBe(text);
        expect(quote(text)).not.toMatch(/@e\d|[\p{Cc}\u202e\u2028]/u);
        expect(JSON.parse(printable(JSON.stringify(text)))).toBe(text);
      },
    ),
    SEEDED,
  );
});
