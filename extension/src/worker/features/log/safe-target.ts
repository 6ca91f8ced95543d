import { isRecord } from "#protocol/messages.ts";
import { TARGET_KINDS } from "#protocol/target.ts";
import { clip } from "#protocol/text.ts";
import { bareUrl } from "#protocol/url.ts";

/**
 * What the log says of a request's target, from its params or its result: a ref, a role, the kind of locator, or an
 * address without its query. Names and selectors are left out, since they quote the page.
 */
export function safeTarget(source: unknown, otherwise?: string): string | undefined {
  if (!isRecord(source)) return otherwise;
  const { used_target: used, target, url, final_url: finalUrl } = source;
  if (isRecord(used)) return `${used.role} ${used.ref}`;
  if (isRecord(target))
    return typeof target.ref === "string"
      ? target.ref
      : `by ${TARGET_KINDS.find((kind) => kind in target)?.replace("_", " ")}`;
  const address = finalUrl ?? url;
  return (typeof address === "string" && clip(bareUrl(address), 200)) || otherwise;
}
