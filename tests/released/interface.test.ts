import { ROOT } from "../harness/site.ts";
import { describe, expect, test } from "../harness/test.ts";
import { interfaceOf, PART_NAMES, REQUIRED } from "./interface.ts";
import { RELEASES } from "./releases.ts";

describe.for(RELEASES)("a program written against $name", ({ read }) => {
  const pinned = (part) => read(`${part}.txt`).trim().split("\n");

  test.for(PART_NAMES)("still has all of the %s, and has to give nothing more", async (part) => {
    const [before, now] = [pinned(part), await interfaceOf(ROOT, part)];
    const present = new Set(now);
    const lost = before.filter((fact) => !present.has(fact) && !fact.endsWith(REQUIRED));
    const newlyRequired = now.filter((fact) => {
      const parent = fact.slice(0, fact.lastIndexOf("."));
      return (
        fact.endsWith(REQUIRED) && !before.includes(fact) && before.some((old) => old.startsWith(`${parent} takes`))
      );
    });
    expect({ lost, newlyRequired }).toEqual({ lost: [], newlyRequired: [] });
  });

  test("finds every wire method in the extension", async ({ client }) => {
    const methods = pinned("wire").flatMap((fact) => /^(\S+) params takes object$/.exec(fact)?.[1] ?? []);
    const unknown = [];
    for (const method of methods) {
      const { code } = await client.call(method, { not_a_param: true }).catch((error) => error);
      if (code !== "invalid_params") unknown.push(method);
    }
    expect(unknown).toEqual(["tool.append", "tool.note", "tool.sources"]);
  });
});
