import { expect, testInGroup as test } from "../harness/test.ts";
import { clicksDuring, RECEIVER, TRANSFERS } from "./large.ts";

// tests/measure/large.ts says how long the other agent had to wait.
test.for(Object.keys(TRANSFERS))(
  "carries %s whole while another agent works",
  async (what, { open, browser, site }) => {
    const page = await open(RECEIVER);
    const other = await open(
      site.add("/other", `<button onclick="value++" value="0">Go</button>`).replace("127.0.0.1", "localhost"),
    );
    const transfer = TRANSFERS[what]({ browser, site, page })();
    const { length: clicks } = await clicksDuring(transfer, other, 200);
    await expect.poll(await transfer).toBe(true);
    expect(await other.js("Number(document.querySelector('button').value)")).toBe(clicks);
    expect(clicks).toBeGreaterThan(1);
  },
);
