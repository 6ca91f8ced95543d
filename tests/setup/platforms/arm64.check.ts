import { test as base, expect } from "vitest";
import { shellWord } from "../../../native-host/src/setup/shell-word.ts";
import { startSite } from "../../harness/site.ts";
import { loadUnpacked, openOwnBrowser } from "../own-browser.ts";
import { person } from "../person.ts";
import { CHECKOUT } from "../shop.ts";
import { program, released } from "./needs.ts";

const test = base.extend({ person });

test("the arm64 binary installs itself, and is host and CLI for a task, under qemu", async ({ person }) => {
  const qemu = [program("qemu-aarch64-static"), "-L", "/usr/aarch64-linux-gnu"];
  expect((await person.run([...qemu, released("tabrein-linux-arm64"), "install"])).code).toBe(0);
  const installed = [...qemu, person.path(".tabrein/bin/tabrein")];
  // Without binfmt_misc, the kernel cannot start the binary by itself.
  person.write(".tabrein/bin/tabrein-host", `#!/bin/sh\nexec ${installed.map(shellWord).join(" ")} "$@"\n`);
  loadUnpacked(person);
  const [browser, site] = await Promise.all([openOwnBrowser(person), startSite()]);
  try {
    await browser.connected();
    const tabrein = (...words) => person.run([...installed, ...words, "--session", "arm"]);
    expect((await tabrein("open", site.add("/", CHECKOUT))).stdout).toContain('heading 1 "Checkout"');
    await tabrein("fill", "#email", "--value", "arm@example.com");
    await tabrein("click", "--text", "Continue");
    expect(site.records).toEqual([{ email: "arm@example.com" }]);
  } finally {
    site.close();
    await browser.close();
  }
});
