import { linkNode, quoted, withName } from "./lines.ts";
import type { OutlineNode } from "./node.ts";
import { isControlPart, rowNode } from "./row-line.ts";

/** Lines that only hold others together. */
const GROUPING = /^(?:row|cell|listitem|group|list)(?: selected)?$/;

/** Of its texts, a row keeps the first that has words. */
function controlsOfRow(node: OutlineNode, { head, parts }: NonNullable<OutlineNode["row"]>): OutlineNode[] {
  const lead = parts.find((part) => !isControlPart(part) && /\p{L}.{2}|\p{Lo}/u.test(part.node.words ?? ""))?.node;
  const kept = parts.flatMap(({ node: part }) => {
    if (part.kind === "control") return part;
    const text = part === lead && !part.links?.length ? [{ ...part, line: quoted(part.words ?? "", 60) }] : [];
    return [...text, ...(part.links ?? []).map(linkNode)];
  });
  const children = controlsOnly(node.children);
  if (!head.startsWith("@") && kept.every(({ kind }) => kind !== "control")) return children;
  return [
    rowNode(
      node.element,
      head,
      kept.map((part) => ({ node: part })),
      children,
    ),
  ];
}

/** An outline without its text: the controls, and the headings and structure that tell where they are. */
export function controlsOnly(nodes: OutlineNode[]): OutlineNode[] {
  return nodes.flatMap((node): OutlineNode[] => {
    const { kind, line, links = [] } = node;
    if (kind === "note" || kind === "frame") return [node];
    if (node.row) return controlsOfRow(node, node.row);
    if (kind === "control" || line.startsWith("@")) return [{ ...node, children: controlsOnly(node.children) }];
    const children = [...links.map(linkNode), ...controlsOnly(node.children)];
    if (kind === "text") return children;
    if (kind === "heading")
      return [{ ...node, children, line: withName(/^heading \d+/.exec(line)?.[0] ?? "", node.words ?? "") }];
    if (line === "cell" || (children.length < 2 && GROUPING.test(line))) return children;
    return children.length > 0 ? [{ ...node, children }] : [];
  });
}
