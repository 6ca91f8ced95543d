import fc from "fast-check";
import { expect, test } from "vitest";
import { withVariables } from "./flow-variables.ts";

const tricky = fc.constantFrom("{{b}}", "$&", "'", '"', "`", "\\", "\n", "${", ");", ".*", "😀");
const text = fc.array(fc.oneof(tricky, fc.string({ unit: "grapheme" }))).map((parts) => parts.join(""));

test("a variable's value stays text in a field, a script and a pattern", () => {
  fc.assert(
    fc.property(text, (a) => {
      const flow = {
        value: "<{{a}}|{{ a }}>",
        url_matches: "^{{a}}$",
        scripts: ["'", '"', "`"].map((mark) => ({ expression: `${mark}{{a}}${mark}` })),
      };
      const filled = withVariables(flow, { a, b: "no" });
      expect(filled.value).toBe(`<${a}|${a}>`);
      expect([new RegExp(filled.url_matches).test(a), new RegExp(filled.url_matches).test(`${a}x`)]).toEqual([
        true,
        false,
      ]);
      expect(filled.scripts.map(({ expression }) => new Function(`return ${expression}`)())).toEqual([a, a, a]);
    }),
    { seed: 1 },
  );
});

test("a value cannot name a function in a script, nor add a param to an address", () => {
  const flow = { expression: "{{name}}(1)", url: "{{site}}/find?q={{words}}&page=1" };
  const { expression, url } = withVariables(flow, { name: "String", site: "http://a.test/x", words: "C# & a=b" });
  expect(() => new Function(expression)).toThrow(SyntaxError);
  expect([new URL(url).pathname, ...new URL(url).searchParams]).toEqual(["/x/find", ["q", "C# & a=b"], ["page", "1"]]);
});
