import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { marked, OwnText, secrecyOf } from "#protocol/secrecy.ts";
import { clip, quote } from "#protocol/text.ts";
import { redact, redactCapturedText } from "./redact.ts";
import { secretPatterns } from "./secret-patterns.ts";

const masked = (text, ...secrets) => redact(text, {}, secretPatterns(secrets));

describe("a typed secret", () => {
  const SPELLINGS = {
    "as typed": (secret) => secret,
    "in a query": (secret) => new URLSearchParams({ _: secret }).toString().slice(2),
    "as a URI component": encodeURIComponent,
    "in an address inside an address": (secret) => encodeURIComponent(encodeURIComponent(secret)),
    "in JSON": (secret) => JSON.stringify(secret).slice(1, -1),
    "in JSON inside JSON": (secret) => JSON.stringify(JSON.stringify(secret).slice(1, -1)).slice(1, -1),
    "in a snapshot": (secret) => quote(secret).slice(1, -1),
    "in HTML": (secret) => secret.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;"),
    "in Markdown": (secret) => secret.replace(/[\\*_[\]`]/g, "\\$&"),
    "in capitals": (secret) => secret.replace(/[a-z]/g, (letter) => letter.toUpperCase()),
  };
  const middle = fc.string({ unit: fc.constantFrom(..."ab9 +&%\"'\\*_[<>/?#=@.é密😀", "@e1"), maxLength: 12 });

  test.for(Object.entries(SPELLINGS))("is masked %s", ([, spell]) => {
    fc.assert(
      fc.property(middle, (characters) => {
        const secret = `Qx7${characters}zW`;
        expect(masked(`before (${spell(secret)}) after`, secret)).toBe("before (•••) after");
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  test("is masked where a text is cut off inside it", () => {
    expect(masked(clip("Wrong: hunter2-and-more", 14), "hunter2-and-more")).toBe("Wrong: •••…");
  });

  test("is masked whole when another is a part of it, and when it is long", () => {
    const long = Array.from({ length: 900 }, (_, index) => `k${index}`).join("/");
    expect(masked("hunter2-extra", "hunter2", "hunter2-extra")).toBe("•••");
    expect(masked(long, long)).toMatch(/^•+$/);
  });

  test("that is an ordinary word or number leaves other words, refs and the way to a page alone", () => {
    expect(masked("Howdy, admin. administrator https://a.test/wp-admin/?pw=admin&q=a%20admin", "admin")).toBe(
      "Howdy, •••. administrator https://a.test/wp-admin/?pw=•••&q=a%20•••",
    );
    expect(masked("#old_password .password-hint _password_ -password", "password")).toBe(
      "#old_password .password-hint _•••_ -•••",
    );
    expect(masked("@e1234 PIN 1234, order 91234", "1234")).toBe("@e1234 PIN •••, order 91234");
  });

  test("of under four characters is not looked for", () => {
    expect(masked("a-1 and more", "a-1")).toBe("a-1 and more");
  });
});

describe("a result's marks", () => {
  const Result = z.object({
    id: OwnText.describe("An id.").optional(),
    state: z.enum(["s3cr3t"]),
    rows: z.array(z.object({ value: marked("revealed", z.string()), name: z.string() })),
    body: marked("captured", z.string(), { bytesIf: "base64" }),
  });
  const redacted = (result) => redact(result, secrecyOf(Result), secretPatterns(["s3cr3t"]));

  test("exempt ids, enums and what the command reveals, and nothing else", () => {
    const [kept, list] = [{ id: "s3cr3t", state: "s3cr3t" }, (name) => [{ value: "s3cr3t", name }]];
    expect(redacted({ ...kept, rows: list("s3cr3t"), undeclared: { s3cr3t: ["s3cr3t", 1, null] } })).toEqual({
      ...kept,
      rows: list("•••"),
      undeclared: { "•••": ["•••", 1, null] },
    });
  });

  test("keep steps usable, and still mask a secret that is no ordinary word", () => {
    const steps = (name) => [{ fill: { target: { css: "#password", name }, value: "{{new_password}}" } }];
    expect(
      redact(steps("For s3cr3t"), { secrecy: "reusable" }, secretPatterns(["password", "new_password", "s3cr3t"])),
    ).toEqual(steps("For •••"));
  });

  test("leave bytes whole", () => {
    expect(redacted({ body: "AAs3cr3t", base64: true }).body).toBe("AAs3cr3t");
    expect(redacted({ body: "AAs3cr3t", base64: false }).body).toBe("AA•••");
  });

  test("keep JSON valid", () => {
    const json = JSON.stringify({ pid: 1234, headers: [{ name: "Set-Cookie", value: "a=b" }], url: "/?pin2=1234" });
    expect(JSON.parse(redact(json, { secrecy: "captured-json" }, secretPatterns(["1234"])))).toEqual({
      pid: 1234,
      headers: [{ name: "Set-Cookie", value: "•••" }],
      url: "/?pin2=•••",
    });
  });
});

describe("a credential in the console or the network", () => {
  const NAMES =
    "access_token accessToken password private_key secretAccessKey sessionId authorization X-CSRF-Token client_secret APIKey otp";
  const FORMS = [
    (name, value) => JSON.stringify({ [name]: value, kept: "yes" }),
    (name, value) => JSON.stringify({ [name]: value, kept: "yes" }, null, 2),
    (name, value) => JSON.stringify({ inner: JSON.stringify({ [name]: value }) }),
    (name, value) => `{${name}: "${value}", kept: "yes"}`,
    (name, value) => `{ ${name}: '${value}' }`,
    (name, value) => `${name}=${value}&kept=yes`,
    (name, value) => `failed: https://a.test/b?${name}=${value}&kept=yes`,
  ];

  test.for(NAMES.split(" "))("is masked under the name %s", (name) => {
    for (const form of FORMS) expect(redactCapturedText(form(name, "hidden"), [])).toBe(form(name, "•••"));
  });

  test("is masked to its end when it has quotes in it, or was cut off", () => {
    expect(redactCapturedText('{"password":"a\\"b","n":"c"}', [])).toBe('{"password":"•••","n":"c"}');
    expect(redactCapturedText('{"password":"abc…', [])).toBe('{"password":"•••');
  });

  test("is told from data whose name only resembles one", () => {
    const data = JSON.stringify({
      code: "E42",
      key: "PROJ-1",
      author: "Ann",
      public_key: "p",
      secretary: "Bo",
      tokenizer: "t",
    });
    expect(redactCapturedText(data, [])).toBe(data);
  });
});
