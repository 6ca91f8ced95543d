import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { z } from "zod";
import { run } from "../setup/person.ts";

const importFrom = (root, path) => import(pathToFileURL(join(root, path)).href);

/** One line for each thing that a program can rely on in a JSON Schema. */
function schemaFacts(schema, path, io) {
  const variants = schema.anyOf ?? schema.oneOf;
  const types = [variants ? variants.map(({ type }) => type) : (schema.type ?? "any")].flat();
  const values = schema.enum ?? ("const" in schema ? [schema.const] : []);
  return [
    // An input may come to take more types. An output may not come to have more.
    ...(io === "input" ? types.map((type) => `${path} takes ${type}`) : [`${path} is ${types.join(" or ")}`]),
    ...values.map((value) => `${path} can be ${JSON.stringify(value)}`),
    ...("default" in schema && io === "input" ? [`${path} defaults to ${JSON.stringify(schema.default)}`] : []),
    ...(schema.items ? schemaFacts(schema.items, `${path}[]`, io) : []),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, property]) => [
      ...(schema.required?.includes(name) ? [`${path}.${name} ${io === "input" ? REQUIRED : "is always there"}`] : []),
      // Every target has the same fields, which are listed once.
      ...(property.properties?.has_text && io === "input"
        ? [`${path}.${name} takes a target`, ...schemaFacts(property, "target", io)]
        : schemaFacts(property, `${path}.${name}`, io)),
    ]),
  ];
}

export const REQUIRED = "is required";

const jsonSchema = (schema, io) => z.toJSONSchema(schema, { io, unrepresentable: "any" });

async function wireFacts(root) {
  const { COMMANDS } = await importFrom(root, "extension/src/protocol/commands/index.ts");
  const { EXIT_CODES } = await importFrom(root, "extension/src/protocol/errors.ts");
  return [
    ...COMMANDS.flatMap(({ method, schema, clientParams = {}, result }) => [
      ...schemaFacts(jsonSchema(schema, "input"), `${method} params`, "input"),
      ...schemaFacts(jsonSchema(z.object(clientParams), "input"), `${method} client params`, "input"),
      ...schemaFacts(jsonSchema(result, "output"), `${method} result`, "output"),
    ]),
    ...Object.entries(EXIT_CODES).map(([code, exit]) => `error ${code} exits with ${exit}`),
  ];
}

const tabrein = (root, words) => run([process.execPath, join(root, "dist", "tabrein"), ...words]);

/** Commands, aliases, arguments and flags, as the program's own help lists them. */
async function cliFacts(root, words = []) {
  const { stdout } = await tabrein(root, [...words, "--help"]);
  const name = ["tabrein", ...words].join(" ");
  const [usage, ...sections] = stdout.split("\n\n");
  const terms = sections
    .filter((section) => /^\S.*:\n/.test(section) && !section.startsWith("Arguments:"))
    .flatMap((section) => [...section.matchAll(/^ {2}(\S+(?: \S+)*)/gm)].map(([, term]) => term));
  const facts = [
    ...(usage.match(/[<[](?!options|command)[\w-]+[>\]]/g) ?? []).map(
      (argument, index) => `${name} argument ${index + 1} is ${argument.slice(1, -1)}`,
    ),
    ...terms
      .filter((term) => term.startsWith("-"))
      .flatMap((term) =>
        term.match(/(?<!\S)--?[\w-]+/g).map((flag) => `${name} ${flag}${term.includes("<") ? " VALUE" : ""}`),
      ),
  ];
  for (const term of terms.filter((each) => /^(?!help\b)[a-z]/.test(each))) {
    const names = term.split(" ")[0].split("|");
    facts.push(...names.map((each) => `${name} ${each}`), ...(await cliFacts(root, [...words, names[0]])));
  }
  return facts;
}

async function mcpFacts(root) {
  const toolsWith = async (...flags) => {
    const client = new Client({ name: "test", version: "1" });
    const args = [join(root, "dist", "tabrein"), "mcp", ...flags];
    await client.connect(new StdioClientTransport({ command: process.execPath, args }));
    return (await client.listTools().finally(() => client.close())).tools;
  };
  const facts = (await toolsWith("--tools", "all")).flatMap(({ name, inputSchema }) => [
    ...Object.keys(inputSchema.properties).map((param) => `${name} takes ${param}`),
    ...(inputSchema.required ?? []).map((param) => `${name}.${param} ${REQUIRED}`),
  ]);
  for (const profile of ["full", "test-execute", "probe-readonly", "research"])
    facts.push(...(await toolsWith("--profile", profile)).map(({ name }) => `${name} is listed for ${profile}`));
  return facts;
}

async function libraryFacts(root) {
  const { exports } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const library = await importFrom(root, exports["."].default);
  const types = join(root, exports["."].types);
  const declared = [types, join(types, "..", "command-types.d.ts")]
    .map((file) => readFileSync(file, "utf8"))
    .join("\n");
  const exportedTypes = [
    ...[...declared.matchAll(/^export (?:interface|type) (\w+)/gm)].map(([, name]) => name),
    ...[...declared.matchAll(/^export (?:type )?\{(.*)\}/gm)].flatMap(([, list]) => list.match(/\w+(?=,| ?$)/g)),
  ];
  return [
    ...Object.keys(exports).map((path) => `exports ${path}`),
    // The bundler adds exports of one letter, for its own chunks.
    ...Object.keys(library).flatMap((name) => (name.length > 1 ? `exports the value ${name}` : [])),
    ...exportedTypes.map((name) => `exports the type ${name}`),
    ...Object.keys(library.connect()).map((name) => `connect() has ${name}`),
  ];
}

async function flowFacts(root) {
  const { properties, definitions } = JSON.parse((await tabrein(root, ["flow", "schema"])).stdout);
  return [
    ...Object.keys(properties).map((field) => `a flow takes ${field}`),
    ...Object.keys(definitions.target.properties).map((field) => `a target takes ${field}`),
    ...Object.entries(definitions.step.properties).flatMap(([step, schema]) =>
      Object.keys(schema.properties).map((param) => `${step} takes ${param}`),
    ),
  ];
}

const PARTS = { wire: wireFacts, cli: cliFacts, mcp: mcpFacts, library: libraryFacts, flows: flowFacts };

export const PART_NAMES = Object.keys(PARTS);

/** What a built checkout offers to programs in one part of its interface, as sorted lines. */
export async function interfaceOf(root, part) {
  return [...new Set(await PARTS[part](root))].sort();
}
