import { basename, extname } from "node:path";
import rows from "virtual:command-table";
import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  LineCounter,
  type Pair,
  parseDocument,
  visit,
  YAMLSeq,
} from "yaml";
import { messageOf, TabreinError } from "#protocol/errors.ts";
import { type Flow, FlowError, readFlow } from "#protocol/flow.ts";
import type { Path } from "#protocol/flow-variables.ts";
import { LIMITS } from "#protocol/limits.ts";
import { isRecord } from "#protocol/messages.ts";
import { quote } from "#protocol/text.ts";
import { toolMethod } from "#protocol/tool-method.ts";
import type { FieldKind } from "../cli/command-table.ts";
import { readTextFile } from "../client/text-file.ts";
import { checkSize } from "./flow-size.ts";

const TEXT_KINDS: (FieldKind | undefined)[] = ["string", "repeated", "list", "target"];
const QUOTE_VARIABLE = 'put the whole value in quotes: "{{name}}"';

const PASTE_ARTIFACTS: [RegExp, string, string][] = [
  [/^```/m, "this is a Markdown fence", "remove the lines with ```"],
  [/^[ -]*(?:\w+:)?\u00a0/m, "this line has a no-break space", "replace it with a plain space"],
  [/^[ \t]*\/\/|[,{[][ \t]+\/\/ /m, "// does not begin a comment", "remove it, or begin it with #"],
  [/(?:^|[,{[])[ \t]*\/\*\s/m, "/* does not begin a comment", "remove it, or begin each of its lines with #"],
];

/** A flow file in YAML or JSON, which knows the line of each of its parts. */
export class FlowFile {
  readonly source: unknown;
  readonly path: string;
  readonly #text: string;
  readonly #lines = new LineCounter();
  readonly #document: Document;

  constructor(path: string) {
    this.path = path;
    this.#text = readTextFile(path, "flow", LIMITS.flowBytes);
    checkSize(this.#text, path);
    this.#document = parseDocument(this.#text, {
      lineCounter: this.#lines,
      prettyErrors: false,
      merge: true,
      logLevel: "error",
    });
    const [error] = this.#document.errors;
    if (error) this.#rejectPasteArtifacts();
    if (error?.code === "BAD_DQ_ESCAPE")
      throw this.#errorAt(
        error.pos[0],
        "a backslash in double quotes begins an escape",
        "write it twice, or put the value in single quotes",
      );
    if (error)
      throw this.#syntaxError(
        error.pos[0],
        error.code === "MULTIPLE_DOCS" ? "a second document begins" : error.message,
      );
    const tag = this.#document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
    if (tag) throw this.#errorAt(tag.pos[0], "! begins a YAML tag, which would be dropped", "put the value in quotes");
    this.#keepTextAsTyped();
    try {
      const source: unknown = this.#document.toJS({ maxAliasCount: LIMITS.flowSteps });
      this.source = isRecord(source) ? { ...source, name: source.name ?? basename(path, extname(path)) } : source;
    } catch (thrown) {
      throw this.#errorAt(0, messageOf(thrown), "a value that starts with * or & needs quotes");
    }
  }

  /** Without variables, a value that contains a placeholder is not validated. */
  read(variables?: Record<string, string>): Flow {
    try {
      return readFlow(this.source, { variables, withClientParams: true });
    } catch (error) {
      if (!(error instanceof FlowError)) throw error;
      this.#rejectPasteArtifacts();
      const offset = this.#offsetOf(error.path);
      throw this.#errorAt(offset, error.message, this.#quotingHint(error.path) ?? error.hint);
    }
  }

  /** For an error that comes from a value which YAML has cut short. */
  #quotingHint(path: Path): string | undefined {
    if (/:\s+#\S/.test(this.#lineAt(this.#offsetOf(path)))) return "# begins a comment: put the value in quotes";
    const parent = this.#document.getIn(path.slice(0, -1), true);
    const isAfterComma =
      isMap(parent) && parent.items.slice(1).some((pair) => keyOf(pair) === path.at(-1) && pair.value === null);
    return isAfterComma ? "inside { }, a comma ends a value: put the value in quotes" : undefined;
  }

  lineOf(path: Path): number {
    return this.#lines.linePos(this.#offsetOf(path)).line;
  }

  /** The offset of the deepest part of the path that exists in the file. */
  #offsetOf(path: Path): number {
    let node: unknown = this.#document.contents;
    let offset = 0;
    for (const key of path) {
      const pair = isMap(node) ? node.items.find((item) => keyOf(item) === key) : undefined;
      node = isCollection(node) ? node.get(key, true) : undefined;
      const start = pair?.key ?? node;
      if (isNode(start)) offset = start.range?.[0] ?? offset;
    }
    return offset;
  }

  #lineAt(offset: number): string {
    const { line } = this.#lines.linePos(offset);
    return this.#text.slice(this.#lines.lineStarts[line - 1], this.#lines.lineStarts[line]);
  }

  #errorAt(offset: number, problem: string, hint: string): TabreinError {
    const line = Math.max(1, this.#lines.linePos(offset).line);
    return new TabreinError("invalid_params", `${this.path}:${line}: ${problem}`, hint, { file: this.path, line });
  }

  /**
   * Characters that were pasted from a chat or a web page cause a misleading error, often on another line, so they are
   * reported first.
   */
  #rejectPasteArtifacts(): void {
    for (const [pattern, problem, hint] of PASTE_ARTIFACTS) {
      const offset = this.#text.search(pattern);
      if (offset >= 0) throw this.#errorAt(offset, problem, hint);
    }
  }

  #syntaxError(offset: number, problem: string): TabreinError {
    const unquoted = this.#lineAt(offset).replace(/"[^"]*"|'[^']*'/g, "");
    if (unquoted.includes("{{")) return this.#errorAt(offset, "a variable is not in quotes", QUOTE_VARIABLE);
    return this.#errorAt(
      offset,
      problem,
      "indent with spaces, and put a value in straight quotes when it has any of # @ : , [ ] { }",
    );
  }

  /** YAML reads 01234 as a number and `no: true` as a boolean. Where a step wants text, it gets what was typed. */
  #keepTextAsTyped(): void {
    visit(this.#document, {
      Alias: (_, { source, range }, ancestors) => {
        if (ancestors.some((outer) => isCollection(outer) && outer.anchor === source))
          throw this.#errorAt(
            range?.[0] ?? 0,
            `*${source} stands inside &${source}, so it would nest without end`,
            "remove it",
          );
      },
      Pair: (_, { key }) => {
        if (isMap(key)) throw this.#errorAt(key.range?.[0] ?? 0, "a variable is not in quotes", QUOTE_VARIABLE);
      },
      Scalar: (place, node, ancestors) => {
        const typed = node.source ?? "";
        if (node.type === "PLAIN" && /^[“„‘].*[”“’]$/.test(typed))
          throw this.#errorAt(
            node.range?.[0] ?? 0,
            `${quote(typed, 60)} is in curly quotes`,
            "use straight ones, or put those around it if the curly ones are part of the text",
          );
        const keys = ancestors.filter(isPair).map(keyOf);
        const isNull = node.value === null && (typed === "" || /\.json$/i.test(this.path));
        const kind = place === "key" || isNull ? undefined : kindAt(keys);
        if (!TEXT_KINDS.includes(kind) || /^(?:exact|nth|not)$/.test(keys.at(-1) ?? "")) return;
        if (node.type === "PLAIN" && /^\d/.test(node.comment ?? ""))
          throw this.#errorAt(
            node.range?.[0] ?? 0,
            `# begins a comment, so this value would be just ${quote(typed, 60)}`,
            "put the value in quotes, or a space after the #",
          );
        if (typeof node.value !== "string") node.value = typed;
        // One value stands for a list of one.
        if (place === "value" && (kind === "repeated" || kind === "list") && keys.length === 3)
          return Object.assign(new YAMLSeq(), { items: [node], range: node.range });
      },
    });
  }
}

function keyOf({ key }: Pair): string {
  return String(isScalar(key) ? key.value : key);
}

/** The kind of the field that these keys lead to. */
function kindAt([section, ...keys]: string[]): FieldKind | undefined {
  if (section === "name" || section === "description") return "string";
  const [step = "", param] = section === "assertions" ? ["assert", ...keys] : keys;
  const row = rows.find(({ method }) => method === toolMethod(step));
  if (param === "fields") return keys.at(-1) === "secret" ? undefined : "string";
  return (
    param === undefined ? row?.args[0] : row && [...row.args, ...row.flags].find((field) => field.param === param)
  )?.kind;
}
