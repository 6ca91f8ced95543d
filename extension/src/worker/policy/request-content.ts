/** Reads what a page's request says: its fields, and which operation it asks for. */
import { Kind, parse } from "graphql/language";
import { isRecord } from "#protocol/messages.ts";
import { clip } from "#protocol/text.ts";
import type { Field, RequestKind } from "../../common/sending.ts";

export interface RawRequest {
  url: string;
  method: string;
  header(name: string): string | undefined;
  /** The browser leaves out a part that is a file on disk or a stream. */
  body: (Uint8Array<ArrayBuffer> | undefined)[];
}

export interface RequestContent {
  kind: RequestKind;
  fields: Field[];
  /** For a GraphQL request. What cannot be shown to be only queries counts as a mutation. */
  graphql?: "query" | "mutation";
}

/** The fields by which one address serves many operations. */
const OPERATION_FIELD =
  /^(?:\d+\.)?(?:_?action|act|do|op|operation|operationName|cmd|command|task|method|intent|(?:rest_)?route|doc_id|extensions\.persistedQuery\.sha256Hash)$/i;

/** How a GraphQL document begins, and a search for words does not. */
const GRAPHQL_START = /^(?:[\s,]|#.*\n)*(?:\{|(?:query|mutation|subscription|fragment)\b[^{]*\{)/;

const GRAPHQL_KEYS = ["query", "variables", "operationName", "extensions"];

export async function readRequest(request: RawRequest): Promise<RequestContent> {
  const { url: address, method, body } = request;
  const url = new URL(address);
  const { fields: sent, json } = await readBody(body, request.header("content-type") ?? "");
  const fields = [...fieldsOf(url.searchParams, true), ...sent];
  const operations = method === "POST" ? graphqlOperations(json) : undefined;
  const named = fields.filter(({ name }) => OPERATION_FIELD.test(name)).map(({ name, value }) => `${name}=${value}`);
  const operation = [...new Set([...(operations ?? []), ...named, request.header("next-action") ?? []].flat())].join(
    ", ",
  );
  // A form cannot send PUT or DELETE, so servers take these in their place.
  const meant = (
    request.header("x-http-method-override") ??
    fields.find(({ name }) => name === "_method")?.value ??
    ""
  ).toUpperCase();
  return {
    kind: {
      method: method === "POST" && /^(?:PUT|PATCH|DELETE)$/.test(meant) ? meant : method,
      host: url.host,
      path: url.pathname,
      operation: operation || undefined,
    },
    fields,
    graphql: operations && (operations.every(isQuery) ? "query" : "mutation"),
  };
}

async function readBody(parts: RawRequest["body"], type: string): Promise<{ fields: Field[]; json?: unknown }> {
  if (parts.length === 0) return { fields: [] };
  const isWhole = parts.every((part) => part !== undefined);
  const blob = new Blob(parts.filter((part) => part !== undefined));
  if (/^multipart\/form-data/i.test(type)) {
    const form = await new Response(blob, { headers: { "content-type": type } }).formData().catch(() => undefined);
    if (form) return { fields: fieldsOf(form, isWhole) };
  }
  const text = isWhole ? textOf(await blob.arrayBuffer()) : undefined;
  if (text === undefined || text.includes("\0"))
    return { fields: [{ name: "", value: "", isFile: true, bytes: isWhole ? blob.size : undefined }] };
  // Pages send JSON under any type, to spare themselves a preflight.
  const json = /^application\/graphql\b/i.test(type) ? { query: text } : parseJson(text);
  if (json) return { fields: flatten(json, ""), json };
  if (/x-www-form-urlencoded/i.test(type)) return { fields: fieldsOf(new URLSearchParams(text), true) };
  return { fields: text ? [{ name: "", value: text }] : [] };
}

function textOf(bytes: ArrayBuffer): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

function fieldsOf(entries: Iterable<[string, string | File]>, hasSizes: boolean): Field[] {
  return [...entries].map(([name, value]) =>
    typeof value === "string" || value.name === ""
      ? { name, value: typeof value === "string" ? value : "" }
      : { name, value: value.name, isFile: true, bytes: hasSizes ? value.size : undefined },
  );
}

/** A number is kept as it was written, since an id may have more digits than a double. */
function parseJson(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text, (_, each, context?: { source?: string }) =>
      typeof each === "number" ? context?.source : each,
    );
    return typeof value === "object" && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

function flatten(value: unknown, name: string): Field[] {
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
  if (entries.length === 0) return [{ name, value: typeof value === "string" ? value : JSON.stringify(value) }];
  return entries.flatMap(([key, inner]) => flatten(inner, name ? `${name}.${clip(key, 200)}` : key));
}

/** Each operation with its top fields, such as `mutation addStar`. Undefined unless the body has GraphQL. */
function graphqlOperations(json: unknown): string[] | undefined {
  const each = [json].flat().map((body) => {
    if (!isRecord(body) || typeof body.query !== "string") return undefined;
    const operations = operationsIn(body.query);
    if (operations?.every(isQuery) && Object.keys(body).some((key) => !GRAPHQL_KEYS.includes(key))) return ["unknown"];
    return operations;
  });
  return each.some(Boolean) ? each.flatMap((operations) => operations ?? "unknown") : undefined;
}

const isQuery = (operation: string): boolean => operation.startsWith("query ");

function operationsIn(document: string): string[] | undefined {
  try {
    return parse(document, { noLocation: true }).definitions.flatMap((definition) => {
      if (definition.kind !== Kind.OPERATION_DEFINITION) return [];
      const names = definition.selectionSet.selections.map((each) => ("name" in each ? each.name.value : "…"));
      return `${definition.operation} ${names.join(" ")}`;
    });
  } catch {
    return GRAPHQL_START.test(document.slice(0, 2000)) ? ["unknown"] : undefined;
  }
}
