/**
 * A form's field hides the form's own member of the same name: with `<input name="children">`, `form.children` is that
 * input. Any element of a page may be such a form, so the build rewrites each `x.member` of the page script to look past
 * the fields.
 */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { type ESTree, parseSync, Visitor } from "vite";

declare const FORM: object;

/** Runs in the page, from its source text. `instanceof` here took a fifth of the time of a look. */
function pastFields(value: unknown): unknown {
  if (typeof value !== "object" || value === null || Object.getPrototypeOf(value) !== FORM) return value;
  return new Proxy(value, {
    get(form, key): unknown {
      const member = Reflect.get(FORM, key, form);
      return typeof member === "function" ? member.bind(form) : member;
    },
    set: (form, key, given): boolean => Reflect.set(FORM, key, given, form),
  });
}

/** The names of all that an element has, as TypeScript's description of the DOM lists them. */
function elementMembers(): Set<string> {
  const compiler = `@typescript/typescript-${process.platform}-${process.arch}/package.json`;
  const folder = dirname(createRequire(import.meta.url).resolve(compiler));
  const types = readFileSync(join(folder, "lib", "lib.dom.d.ts"), "utf8");
  const membersOf = (name: string): string[] => {
    const [, parents = "", body = ""] =
      new RegExp(`^interface ${name}(?: extends (.*))? \\{$([^]*?)^\\}`, "m").exec(types) ?? [];
    const own = [...body.matchAll(/^ {4}(?:readonly |get )?(\w+)/gm)].map(([, member = ""]) => member);
    return [...own, ...parents.split(", ").filter(Boolean).flatMap(membersOf)];
  };
  return new Set(membersOf("HTMLElement").filter((member) => member !== "set"));
}

const isInOptionalChain = (node: ESTree.Node): boolean =>
  (node.type === "MemberExpression" && (node.optional || isInOptionalChain(node.object))) ||
  (node.type === "CallExpression" && (node.optional || isInOptionalChain(node.callee)));

export function withSafeMembers(script: string): string {
  const members = elementMembers();
  const insertions: [at: number, text: string][] = [];
  new Visitor({
    MemberExpression({ object, property, computed, optional }): void {
      if (computed || property.type !== "Identifier" || !members.has(property.name)) return;
      if (object.type === "ThisExpression" || object.type === "Super") return;
      // The call ends an optional chain, which then has to begin anew.
      insertions.push(
        [object.start, "(pastFields("],
        [object.end, !optional && isInOptionalChain(object) ? "))?" : "))"],
      );
    },
    VariableDeclarator({ id, init }): void {
      const keys =
        id.type === "ObjectPattern"
          ? id.properties.map((each) => (each.type === "Property" ? each.key : undefined))
          : [];
      if (init && keys.some((key) => key?.type === "Identifier" && members.has(key.name)))
        insertions.push([init.start, "(pastFields("], [init.end, "))"]);
    },
  }).visit(parseSync("page.js", script).program);
  let [from, rewritten] = [0, ""];
  for (const [at, text] of insertions.sort(([a], [b]) => a - b)) {
    rewritten += script.slice(from, at) + text;
    from = at;
  }
  return `(() => {\nconst FORM = HTMLFormElement.prototype;\n${pastFields}\n${rewritten}${script.slice(from)}\n})();\n`;
}
