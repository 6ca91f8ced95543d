import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { compile, type JSONSchema } from "json-schema-to-typescript";
import { z } from "zod";
import type { AnyCommand } from "#protocol/command.ts";
import { COMMANDS } from "#protocol/commands/index.ts";
import { methodName } from "../../native-host/src/library/method-name.ts";

/** Writes the library's declarations. They name no other package, so that its users need to install none. */
export async function writeLibraryTypes(root: string, outDir: string): Promise<void> {
  const tsc = join(root, "node_modules", "typescript", "bin", "tsc");
  const project = join(root, "installers", "build", "tsconfig.library.json");
  execFileSync(process.execPath, [tsc, "-p", project, "--outDir", outDir], { stdio: "inherit" });
  // The table below replaces these, which need zod.
  rmSync(join(outDir, "extension", "src", "protocol", "commands"), { recursive: true, force: true });
  writeFileSync(join(outDir, "native-host", "src", "library", "command-types.d.ts"), await commandTypes(COMMANDS));
  for (const name of readdirSync(outDir, { recursive: true, encoding: "utf8" }))
    if (name.endsWith(".d.ts")) makeImportsRelative(join(outDir, name), join(outDir, "extension", "src", "protocol"));
}

/** `#protocol/*` names the project's source, which the package does not have. */
function makeImportsRelative(file: string, protocol: string): void {
  const path = relative(dirname(file), protocol).replaceAll(sep, "/");
  writeFileSync(file, readFileSync(file, "utf8").replaceAll('"#protocol/', `"${path}/`));
}

async function commandTypes(commands: AnyCommand[]): Promise<string> {
  const declarations = await Promise.all(
    commands.flatMap((command) => [
      declaration(`${typeName(command)}Params`, paramsOf(command), "input"),
      declaration(`${typeName(command)}Result`, resultOf(command), "output"),
    ]),
  );
  const inSession = commands.filter(({ schema }) => "session_id" in schema.shape);
  return [
    'import type { Target } from "../../../extension/src/protocol/target.ts";',
    'import type { CallOptions } from "../client/connection.ts";',
    ...declarations,
    `export interface Commands {\n${commands.map((command) => signatures(command, false)).join("")}}`,
    `export interface SessionCommands {\n${inSession.map((command) => signatures(command, true)).join("")}}\n`,
  ].join("\n");
}

function typeName({ name }: AnyCommand): string {
  return methodName(` ${name}`);
}

function paramsOf({ schema, wireOnly = [], clientParams = {} }: AnyCommand): z.ZodObject {
  const sent = Object.entries(schema.shape).filter(([param]) => !wireOnly.includes(param));
  return z.strictObject({ ...Object.fromEntries(sent), ...clientParams });
}

/** The result as a client gives it, once it has written the command's file. */
function resultOf({ result, files }: AnyCommand): z.ZodType {
  const { param, field = "", format, defaultName } = files?.writes ?? {};
  if (!(result instanceof z.ZodObject) || param === undefined) return result;
  const path = z.string().describe("The file that was written.");
  // A file that is written only for `out` gets a signature of its own.
  if (!defaultName) return param === "out" ? result : result.extend({ path: path.optional() });
  const { [field]: _, ...shape } = result.shape;
  return format === "flow" ? result.extend({ path }) : z.object({ ...shape, path });
}

function declaration(name: string, schema: z.ZodType, io: "input" | "output"): Promise<string> {
  const json = z.toJSONSchema(schema, {
    io,
    target: "draft-7",
    unrepresentable: "any",
    override: ({ jsonSchema }) => {
      const isTarget = jsonSchema.kind === "target" || (jsonSchema.kind === "string" && jsonSchema.properties);
      if (isTarget) jsonSchema.tsType = "Target | string";
      // Without this, a value of any type would be declared as an object.
      else if (Object.keys(jsonSchema).every((key) => key === "description")) jsonSchema.tsType = "unknown";
    },
  });
  return compile(json as JSONSchema, name, {
    bannerComment: "",
    additionalProperties: false,
    ignoreMinAndMaxItems: true,
    format: false,
  });
}

function signatures(command: AnyCommand, bound: boolean): string {
  const { shape } = paramsOf(command);
  const params = bound ? `Omit<${typeName(command)}Params, "session_id">` : `${typeName(command)}Params`;
  const result = `${typeName(command)}Result`;
  const optional = Object.entries(shape).every(
    ([param, schema]) => (bound && param === "session_id") || z.safeParse(schema, undefined).success,
  );
  const signature = (takes: string, gives: string): string =>
    `  /** ${command.summary} */\n  ${methodName(command.name)}(${takes}, options?: CallOptions): Promise<${gives}>;\n`;
  const written = resultOf(command);
  // With `out`, what would have been returned is in the file.
  const toFile = "out" in shape && !(written instanceof z.ZodObject && "path" in written.shape);
  return (
    (toFile ? signature(`params: ${params} & { out: string }`, `Partial<${result}> & { path: string }`) : "") +
    signature(`params${optional ? "?" : ""}: ${params}`, result)
  );
}
