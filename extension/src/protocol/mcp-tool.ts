import type { z } from "zod";
import type { Params } from "./messages.ts";
import type { Effect } from "./profiles.ts";

/** How the MCP server offers a command. */
export interface McpTool {
  /** These four replace the command's own. */
  name?: string;
  summary?: string;
  effect?: Effect;
  schema?: z.ZodObject;

  /** Puts it into the default list of tools, which shows these of its params. The others still work there. */
  everyday?: string[];
  /** Descriptions that the tool shows for its params, where it would show none. An empty one saves its tokens. */
  descriptions?: Record<string, string>;
  /** It changes nothing. The effects `observe` and `inspect` imply this, and writing a file rules it out. */
  readOnly?: boolean;
  /** It changes something, but is not destructive. */
  harmless?: boolean;

  /** What it does to the server's session. `optional` starts none unless a profile has to be enforced. */
  session?: "opens" | "replaces" | "ends" | "optional";
  /** Turns the tool's arguments into the command's params. */
  toParams?(args: Params): Params;
  /** Changes the printed result for an agent that has only these tools. */
  reword?(text: string): string;
  /** The printed result has a page's text without quotes, so nothing in it may be taken for a CLI flag. */
  rawText?: boolean;
  /** The result's bytes are sent as image content, and are written to a file only when one is named. */
  image?: boolean;
}
