import { readdirSync } from "node:fs";
import { join } from "node:path";
import { normalizePath, type Plugin } from "vite";
import { CLIENT_SIDE_KEYS } from "#protocol/client-side.ts";
import { commandRows } from "./command-rows.ts";

const TABLE = "virtual:command-table";
const CLIENT_SIDE = "?client-side";
const DEFINITIONS = join(import.meta.dirname, "..", "..", "extension", "src", "protocol", "commands");

/**
 * Gives the CLI and the library their table of commands, without zod, which would add about 11 ms to each call. A row is
 * the command's flags, worked out here, and the `ClientSide` part of its definition, cut out of the source.
 */
export function commandTable(): Plugin {
  return {
    name: TABLE,
    resolveId(source, importer): string | undefined {
      if (source === TABLE) return `\0${TABLE}`;
      return source.endsWith(CLIENT_SIDE) && importer === `\0${TABLE}` ? source : undefined;
    },
    load: (id) => (id === `\0${TABLE}` ? tableSource() : undefined),
    transform(code, id): string | undefined {
      return id.endsWith(CLIENT_SIDE) ? clientSideOf(code, this.parse(code).body as Statement[]) : undefined;
    },
    generateBundle(_, bundle): void {
      const chunks = Object.values(bundle).filter((file) => file.type === "chunk");
      const atStart = new Set(chunks.filter(({ isEntry }) => isEntry));
      for (const { imports } of atStart)
        for (const chunk of chunks) if (imports.includes(chunk.fileName)) atStart.add(chunk);
      if ([...atStart].some(({ moduleIds }) => moduleIds.some((id) => /[/\\]zod[/\\]/.test(id))))
        this.error("zod would be loaded by every call: the client side of a command must not use a schema");
    },
  };
}

/** For Rolldown's `moduleSideEffects`: a module that is imported for a schema alone is then left out with it. */
export function hasSideEffects(id: string): boolean {
  return !/[/\\](?:src[/\\]protocol|zod)[/\\]/.test(id);
}

function tableSource(): string {
  const files = readdirSync(DEFINITIONS).filter((name) => name !== "index.ts" && !name.endsWith(".test.ts"));
  const imports = files.map(
    (name, index) =>
      `import file${index} from ${JSON.stringify(normalizePath(join(DEFINITIONS, name)) + CLIENT_SIDE)};`,
  );
  return `${imports.join("\n")}
    const sides = new Map([${files.map((_, index) => `...file${index}`)}].map((side) => [side.name, side]));
    export default JSON.parse(${JSON.stringify(JSON.stringify(commandRows()))}).map((row) => Object.assign(row, sides.get(row.name)));`;
}

/** As much of ESTree as is needed here. */
interface Node {
  type: string;
  start: number;
  end: number;
}

interface Statement extends Node {
  declaration?: Statement | null;
  declarations?: {
    id: Node;
    init?: Node & { callee?: { name?: string }; arguments?: { properties?: (Node & { key?: { name?: string } })[] }[] };
  }[];
}

/** A file of definitions as a module whose one export is the list of their client sides. The bundler drops the rest. */
function clientSideOf(code: string, statements: Statement[]): string {
  const text = ({ start, end }: Node): string => code.slice(start, end);
  const sides: string[] = [];
  const kept = statements.flatMap((statement) => {
    const { declarations, ...unexported } = statement.declaration ?? statement;
    if (!declarations) return text(unexported);
    return declarations.flatMap(({ id, init }) => {
      if (!init) return [];
      if (init.callee?.name !== "defineCommand")
        return `const ${text(id)} = /* @__PURE__ */ (() => (${text(init)}))();`;
      const properties = init.arguments?.[0]?.properties ?? [];
      const own = properties.filter(({ key }) => key?.name === "name" || CLIENT_SIDE_KEYS.includes(key?.name ?? ""));
      sides.push(`{${own.map(text).join(",\n")}}`);
      return [];
    });
  });
  return `${kept.join("\n")}\nexport default [${sides.join(",\n")}];`;
}
