import { createHash, randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const MB = 1_000_000;

/** It tells the server the hash of the file that it is given. */
export const RECEIVER = `<input type="file" onchange="files[0].arrayBuffer().then((bytes) => crypto.subtle.digest('SHA-256', bytes)).then((hash) => record(new Uint8Array(hash).toHex()))">`;

/** Each makes its data ready, and gives the transfer itself, which tells whether all of it arrived. */
export const TRANSFERS = {
  "a 50 MB upload": ({ browser, site, page }) => {
    const bytes = randomBytes(50 * MB);
    const hash = createHash("sha256").update(bytes).digest("hex");
    writeFileSync(join(browser.folder, "film.bin"), bytes);
    return async () => {
      const words = ["upload", "input", "--file", "film.bin", "--session", page.id];
      const { stderr, code } = await browser.cli(words, { cwd: browser.folder });
      if (code !== 0) throw new Error(stderr);
      return () => site.records.includes(hash);
    };
  },
  "a 20 MB result":
    ({ browser, page }) =>
    async () => {
      const script = `Array.from({ length: ${MB} }, (_, row) => String(row).padStart(20)).join("")`;
      const { json } = await browser.cli(["evaluate", script, "--session", page.id, "--json"]);
      return () => json.value === Array.from({ length: MB }, (_, row) => String(row).padStart(20)).join("");
    },
};

/** Has another agent click for as long as the work takes, and gives how long each click took. */
export async function clicksDuring(work, other, pauseMs = 0) {
  let isOver = false;
  const end = () => (isOver = true);
  work.then(end, end);
  const times = [];
  while (!isOver) {
    const startedAt = performance.now();
    await other.click("button");
    times.push(performance.now() - startedAt);
    if (pauseMs) await sleep(pauseMs);
  }
  return times;
}
