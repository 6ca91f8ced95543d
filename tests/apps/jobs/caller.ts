import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

/** Counts the calls and tokens of one job, in the same way for every tool. A subclass has `run(...words)`. */
export class Caller {
  calls = 0;
  tokens = 0;
  /** Each command line with its reply. */
  transcript = [];

  /** Counts a command, which must have succeeded, and gives what it printed. */
  count(line, { code, stdout, stderr }) {
    this.calls++;
    this.tokens += countTokens(line + stdout + stderr);
    this.transcript.push(`$ ${line}\n${stdout}${stderr}`);
    assert.equal(code, 0, `${line}\n${stdout}${stderr}`);
    return stdout;
  }

  /** Repeats a command until its reply matches. */
  async poll(pattern, ...words) {
    for (let tries = 0; tries < 30; tries++) {
      const match = pattern.exec(await this.run(...words));
      if (match) return match;
      await sleep(500);
    }
    assert.fail(`${words.join(" ")} never showed ${pattern}`);
  }
}
