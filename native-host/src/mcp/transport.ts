import { PassThrough } from "node:stream";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { inputLines } from "../client/input-lines.ts";
import { errorReply } from "./replies.ts";

/** The SDK's own closes without a word on a large message, so it gets only whole lines within Tabrein's limit. */
export function stdioTransport(): StdioServerTransport {
  const lines = new PassThrough();
  const transport = new StdioServerTransport(lines, process.stdout, { maxBufferSize: Number.POSITIVE_INFINITY });
  async function forward(): Promise<void> {
    for await (const line of inputLines(process.stdin))
      if (Buffer.isBuffer(line)) lines.write(Buffer.concat([line, Buffer.from("\n")]));
      else if (line.id !== null)
        await transport.send({ jsonrpc: "2.0", id: line.id, result: { ...errorReply(line.error, false) } });
  }
  // The sockets close with the process, and the extension then ends its sessions.
  void forward().finally(() => process.stdout.write("", () => process.exit()));
  return transport;
}
