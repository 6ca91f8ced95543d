import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { outcomeOf } from "../../../harness/cli.ts";
import { AGENT_BROWSER, envFor } from "../../../measure/bench/peers.ts";
import { Caller } from "../caller.ts";

/**
 * A scripted agent on agent-browser's command line. It acts on a ref or on words that a reply has shown, or where the
 * focus is. A job calls `run("find", ...)` with unseen words only where Tabrein's job has them unseen too. It may use CSS
 * to narrow what it reads or waits for, since agent-browser has no other means for that.
 */
export class PeerAgent extends Caller {
  #browser;
  #shown = "";
  #hasLooked = false;
  /** What it would cost besides to look at the page once before acting on it, as Tabrein's `open` does. */
  look = new Caller();

  constructor(browser) {
    super();
    this.#browser = browser;
  }

  #spawn(words) {
    const options = { env: envFor(this.#browser), cwd: this.#browser.folder, stdio: ["ignore", "pipe", "pipe"] };
    return outcomeOf(spawn(AGENT_BROWSER, words, options));
  }

  async #lookOnce() {
    if (this.#hasLooked) return;
    this.#hasLooked = true;
    this.look.count("agent-browser snapshot -i", await this.#spawn(["snapshot", "-i"]));
  }

  async run(...words) {
    if (!/^(?:open|wait)$/.test(words[0])) await this.#lookOnce();
    const stdout = this.count(`agent-browser ${words.join(" ")}`, await this.#spawn(words));
    this.#shown += stdout;
    return stdout;
  }

  /** Saves the text that a script returns. `eval` prints JSON, so this stands in for a shell with `jq`. */
  async save(script, file) {
    await this.#lookOnce();
    const { code, stdout, stderr } = await this.#spawn(["eval", script]);
    this.count(`agent-browser eval ${script} | jq -r . > ${file}`, { code, stdout: "", stderr });
    writeFileSync(join(this.#browser.folder, file), JSON.parse(stdout));
  }

  /** These words, which a reply must have shown. */
  seen(words) {
    assert.ok(this.#shown.includes(words), `no reply has shown ${words}`);
    return words;
  }

  /** The ref on the last line that a reply has shown with these words. */
  ref(words) {
    const line = this.#shown.split("\n").findLast((each) => each.includes(this.seen(words)));
    return `@${/ref=(e\d+)/.exec(line)[1]}`;
  }

  clickText(words) {
    return this.run("find", "text", this.seen(words), "click");
  }

  clickButton(name, ...flags) {
    return this.run("find", "role", "button", "click", "--name", this.seen(name), ...flags);
  }

  type(text) {
    return this.run("keyboard", "type", text);
  }

  waitForText(text, ...flags) {
    return this.run("wait", "--text", text, ...flags);
  }
}
