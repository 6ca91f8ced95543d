import { z } from "zod";
import type { AnyCommand } from "#protocol/command.ts";
import { STEP_COMMANDS, stepSchema } from "#protocol/flow.ts";

const TEXT = ["string", "number", "boolean"];

function paramsSchema(command: AnyCommand): object {
  const { $schema: _, ...schema } = z.toJSONSchema(stepSchema(command, true), {
    io: "input",
    target: "draft-7",
    unrepresentable: "any",
    override: ({ jsonSchema: json }) => {
      const { kind, description, type, properties } = json;
      delete json.kind;
      const become = (other: object): void => {
        for (const key of Object.keys(json)) delete json[key];
        Object.assign(json, other, description && { description });
      };
      if (properties?.has_text) become({ $ref: "#/definitions/target" });
      else if (kind === "duration") become({ type: ["integer", "string"] });
      else if (type === "string" && !json.enum) become({ type: TEXT });
      else if (type === "array") become({ type: ["array", ...TEXT], items: json.items });
    },
  });
  // A command without params can stand alone, and one with an argument can be given just that.
  return { ...schema, description: command.summary, type: ["object", "null", ...(command.args ? TEXT : [])] };
}

/** The JSON Schema of flow files, for editors. It allows what people may type, such as a number for a text. */
export function flowSchema(): object {
  const steps = Object.fromEntries([...STEP_COMMANDS].map(([name, command]) => [name, paramsSchema(command)]));
  const texts = [
    "ref",
    "css",
    "selector",
    "role",
    "name",
    "label",
    "placeholder",
    "text",
    "test_id",
    "testId",
    "within",
    "has_text",
    "xpath",
    "regexp",
  ];
  const duration = { type: ["string", "integer"], description: "For the whole flow, such as 30s." };
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "Tabrein flow",
    type: "object",
    required: ["steps"],
    additionalProperties: false,
    properties: {
      $schema: { type: "string" },
      name: { type: TEXT },
      description: { type: TEXT },
      timeout: duration,
      timeout_ms: duration,
      steps: { type: "array", items: { $ref: "#/definitions/step" } },
      assertions: { type: "array", items: { $ref: "#/definitions/step/properties/assert" } },
    },
    definitions: {
      step: {
        type: ["object", "string"],
        minProperties: 1,
        maxProperties: 1,
        additionalProperties: false,
        properties: steps,
      },
      target: {
        type: ["object", "string"],
        additionalProperties: false,
        properties: {
          ...Object.fromEntries(texts.map((field) => [field, { type: TEXT }])),
          within: { type: [...TEXT, "object"] },
          exact: { type: "boolean" },
          nth: { type: "integer" },
          any: { type: "array" },
          filters: { type: "array" },
        },
      },
    },
  };
}
