import { Lexer, Parser } from "yaml";
import { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";

/** Refuses a text before it is composed, which takes a stack frame for each level, and compares each key with every other. */
export function checkSize(text: string, path: string): void {
  const parser = new Parser();
  const refuse = (problem: string): never => {
    const line = text.slice(0, parser.offset).split("\n").length;
    throw new TabreinError("limit_exceeded", `${path}:${line}: ${problem}`, "split the flow, or simplify it", {
      file: path,
      line,
    });
  };
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    const top = parser.stack.at(-1);
    const isMap = top?.type === "block-map" || (top?.type === "flow-collection" && top.start.source === "{");
    const entries = top && "items" in top ? top.items.length : 0;
    if (parser.stack.length > LIMITS.nesting) refuse(`values nest deeper than ${LIMITS.nesting} levels`);
    if (isMap && entries > LIMITS.flowKeys) refuse(`a mapping has more than ${LIMITS.flowKeys} keys`);
    if (entries > 2 * LIMITS.flowSteps) refuse(`a list is too long: a flow has at most ${LIMITS.flowSteps} steps`);
  }
}
