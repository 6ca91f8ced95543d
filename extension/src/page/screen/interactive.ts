import { linkNode, withName } from "./lines.ts";
import type { OutlineNode } from "./node.ts";

/** Lines that only hold others together. */
const GROUPING = /^(?:row|cell|listitem|group|list)(?: selected)?$/;

/** An outline without its text: the controls, and the headings and structure that tell where they are. */
export function controlsOnly(nodes: OutlineNode[]): OutlineNode[] {
  return nodes.flatMap((node): OutlineNode[] => {
    const { kind, line, links = [] } = node;
    if (kind === "note" || kind === "frame") return [node];
    if (kind === "control" || line.startsWith("@")) return [{ ...node, children: controlsOnly(node.children) }];
    const children = [...links.map(linkNode), ...controlsOnly(node.children)];
    if (kind === "text") return children;
    if (kind === "heading")
      return [{ ...node, children, line: withName(/^heading \d+/.exec(line)?.[0] ?? "", node.words ?? "") }];
    const label = /^row(?: selected)?/.exec(line)?.[0] ?? line;
    if (label === "cell" || (children.length < 2 && GROUPING.test(label))) return children;
    return children.length > 0 ? [{ ...node, line: label, children }] : [];
  });
}
