import assert from "node:assert/strict";
import { Caller } from "./caller.ts";

const OFF_LIMITS = /^(?:evaluate|--css|--at|--to-at|--by)$/;

/** A scripted agent on the command line. It has no way to name an element but by a ref that a reply has shown. */
export class Agent extends Caller {
  #browser;
  #session;
  #lines = [];

  constructor(browser) {
    super();
    this.#browser = browser;
  }

  /** Runs the built program, and gives what it printed. */
  async run(...words) {
    assert.ok(!words.some((word) => OFF_LIMITS.test(word)), `a job may not use ${words.join(" ")}`);
    const env = this.#session ? { TABREIN_SESSION: this.#session } : {};
    const outcome = await this.#browser.cli(words, { env, cwd: this.#browser.folder });
    const stdout = this.count(`tabrein ${words.join(" ")}`, outcome);
    this.#session ??= /^session (\w+)/.exec(stdout)?.[1];
    // A delta's lines with a minus have left the page.
    this.#lines.push(...stdout.split("\n").filter((each) => !/^(?:-|ok (?!row))/.test(each)));
    return stdout;
  }

  /** Runs an action, and gives what it changed in the page. */
  act(...words) {
    return this.run(...words, "--page-update", "delta");
  }

  open(url) {
    this.#lines = [];
    return this.run("open", url);
  }

  /** Opens a page without printing its snapshot. */
  openUnseen(url) {
    this.#session = "job";
    return this.run("open", url, "--quiet");
  }

  /** The last line that a reply has shown with these words. */
  line(words) {
    return this.#lines.findLast((line) => line.includes(words) && /@e\d/.test(line));
  }

  /** The ref before the words on that line, or else the next one. If there is no such line yet, it is searched for by `query`, which waits for nothing. */
  async ref(words, query = /"(.+?)(?:"|$)/.exec(words)?.[1]) {
    if (!this.line(words)) await this.run("find", query);
    const line = this.line(words);
    assert.ok(line, `no reply has shown ${words}`);
    const before = line.slice(0, line.indexOf(words)).match(/@e\d+/g);
    return before?.at(-1) ?? /@e\d+/.exec(line)[0];
  }

  async end() {
    if (this.#session) await this.#browser.cli(["session", "stop", this.#session]);
  }
}
