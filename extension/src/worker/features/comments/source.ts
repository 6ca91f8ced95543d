/** The file and line that a pin's element was written in, where a development build tells. */
import { AnyMap, originalPositionFor } from "@jridgewell/trace-mapping";
import { parseStack } from "error-stack-parser-es/lite";
import { clip } from "#protocol/text.ts";
import { type SourceFact, sourceFacts } from "../../../page/main-world/source-facts.ts";
import { originOf } from "../../policy/session-limits.ts";

const SOURCE_MS = 3000;
const MAX_PATH = 300;

const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|vue|svelte|astro|mdx?|html)$/;

const isLibrary = (file: string): boolean => file.includes("node_modules");

/** Such as `src/App.jsx:12`. The app's own code counts, and not that of a library whose component it has used. */
export async function sourceOf(
  pinId: string,
  tabId: number,
  frameId: number,
  origin: string,
): Promise<string | undefined> {
  const target = { tabId, frameIds: [frameId] };
  const [answer] = await chrome.scripting.executeScript({ target, world: "MAIN", func: sourceFacts, args: [pinId] });
  const signal = AbortSignal.timeout(SOURCE_MS);
  for (const fact of answer?.result ?? []) {
    const { file, line } = fact.file || !fact.stack ? fact : await mapped(fact.stack, origin, signal);
    if (typeof file === "string" && SOURCE_FILE.test(file) && !isLibrary(file))
      return clip(file, MAX_PATH) + (Number.isInteger(line) ? `:${line}` : "");
  }
  return undefined;
}

/** The stack's first frame is React's own. Only the page's origin is asked, since the page says what to ask for. */
async function mapped(stack: string, origin: string, signal: AbortSignal): Promise<SourceFact> {
  const { file: script = "", line = 1, col: column = 1 } = parseStack(stack)[1] ?? {};
  const textAt = async (address: string): Promise<string> =>
    originOf(address) === origin || address.startsWith("data:")
      ? (await fetch(address, { signal, redirect: "error" })).text()
      : "";
  const named = isLibrary(script)
    ? undefined
    : [...(await textAt(script)).matchAll(/^\/\/# sourceMappingURL=(\S+)/gm)].at(-1)?.[1];
  const address = named && URL.parse(named, script)?.href;
  const map = address && (await textAt(address));
  if (!map) return {};
  const found = originalPositionFor(new AnyMap(map, address.startsWith("data:") ? script : address), {
    line,
    column: column - 1,
  });
  const path = found.source && decodeURI(URL.parse(found.source)?.pathname ?? found.source);
  // Vite serves a file from outside the project under /@fs.
  return path ? { file: path.replace(/^\/@fs(?=\/)|^\//, ""), line: found.line ?? undefined } : {};
}
