import { COMMANDS } from "#protocol/commands/index.ts";

const camelCase = (name) => name.replace(/[ -](\w)/g, (_, letter) => letter.toUpperCase());

/**
 * A session with a method for each command. Its arguments are those of the command line, then the other params:
 * `page.fill("#name", { value: "Ann" })`. Each result is checked against the command's own schema.
 */
export function drive(client, sessionId) {
  const page = { id: sessionId };
  for (const command of COMMANDS) {
    page[camelCase(command.name)] = async (...given) => {
      const params = { session_id: sessionId };
      for (const arg of command.args ?? []) {
        const isTarget =
          arg === "target" &&
          given[0] &&
          Object.keys(given[0]).some((key) => /^(ref|css|role|label|placeholder|text|test_id|xpath|any)$/.test(key));
        if (given.length > 0 && (typeof given[0] !== "object" || isTarget)) params[arg] = given.shift();
      }
      const result = await client.call(command.method, { ...params, ...given[0] });
      command.result.parse(result);
      return result;
    };
  }
  page.text = async (params) => (await page.snapshot(params)).text;
  /** The ref that a fresh snapshot has before this text, or else the first one on its line. */
  page.ref = async (words) => {
    const text = await page.text({ max_tokens: 0 });
    const line = text.split("\n").find((each) => each.includes(words) && each.includes("@e")) ?? "";
    const before = line.includes(`${words}](`) ? "" : line.slice(0, line.indexOf(words));
    const ref =
      before.match(/@e\d+(?= )/g)?.at(-1) ?? /@e\d+/.exec(line.slice(before.length))?.[0] ?? /@e\d+/.exec(line)?.[0];
    if (!ref) throw new Error(`no ref for ${words} in\n${text}`);
    return ref;
  };
  page.js = async (expression) => (await page.evaluate(expression)).value;
  return page;
}

/** The error of a call that has to fail. */
export async function failure(call) {
  const result = await call.catch((error) => ({ error }));
  if (!(result?.error instanceof Error)) throw new Error(`expected a failure, but got ${JSON.stringify(result)}`);
  return result.error;
}
