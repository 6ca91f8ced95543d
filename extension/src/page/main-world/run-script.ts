/**
 * Runs in the page's main world, from its source text. `this` is what the agent's code evaluated to. Returns the result
 * as JSON, with a readable string in place of each value that JSON cannot represent.
 */
export async function outcomeAsJson(this: unknown, element: unknown): Promise<string | undefined> {
  const value: unknown = await (typeof this === "function" ? this(element) : this);
  const ancestors: unknown[] = [];
  return JSON.stringify(value, function (this: unknown, _: string, part: unknown): unknown {
    if (typeof part === "bigint" || typeof part === "symbol" || (typeof part === "number" && !Number.isFinite(part)))
      return String(part);
    if (typeof part !== "object" || part === null) return part;
    if (part instanceof Element) return `<${part.localName}${part.id ? `#${part.id}` : ""}>`;
    if (part instanceof Node) return part.nodeName;
    if (part instanceof Window) return "Window";
    if (part instanceof Error || part instanceof RegExp) return String(part);
    ancestors.length = ancestors.lastIndexOf(this) + 1;
    if (ancestors.includes(part)) return "[circular]";
    const plain =
      part instanceof Map
        ? Object.fromEntries(part)
        : !Array.isArray(part) && Symbol.iterator in part
          ? [...(part as Iterable<unknown>)]
          : part;
    ancestors.push(part, plain);
    return plain;
  });
}
