import { basename, extname } from "node:path";
import { Document, isMap, visit } from "yaml";

/** A recording as a file: JSON when its name says so, and otherwise YAML with a step on each line. */
export function flowText(recorded: object, variables: string[], path: string | undefined): string {
  const flow = { ...recorded, ...(path && { name: basename(path, extname(path)) }) };
  if (/\.json$/i.test(path ?? "")) return `${JSON.stringify(flow, null, 2)}\n`;
  const document = new Document(flow, { aliasDuplicateObjects: false });
  visit(document, {
    Pair: (_, { value }) => {
      if (isMap(value)) value.flow = true;
    },
  });
  document.commentBefore = [" tabrein flow run FILE", ...variables.map((name) => `--var ${name}=…`)].join(" ");
  return document.toString({ lineWidth: 0 });
}
