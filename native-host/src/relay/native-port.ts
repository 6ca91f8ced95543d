import { once } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Input, Output } from "chrome-native-messaging";
import type { ToExtension, ToHost } from "../../../extension/src/protocol/link.ts";
import { type Part, PartJoiner, PartSender } from "../../../extension/src/protocol/parts.ts";

/** Sends a message. Those of one lane keep their order. A promise means that it is still leaving. */
export type SendToExtension = (lane: number, message: ToExtension, json?: string) => Promise<void> | undefined;

/**
 * The host's end of native messaging, on stdin and stdout. The framing library has no size limit and buffers
 * quadratically, so it only ever sees small frames: both sides split the large ones.
 */
export function openNativePort(onMessage: (message: ToHost) => void, onClose: () => void): SendToExtension {
  // The library calls `new Buffer()`.
  process.noDeprecation = true;
  const joiner = new PartJoiner<ToHost>();
  process.stdin
    .pipe(new Input())
    .on("data", (received: ToHost | Part) => {
      const message = joiner.take(received);
      if (message) onMessage(message);
    })
    .on("end", onClose);
  const output = new Output();
  output.setMaxListeners(0).pipe(process.stdout).on("error", onClose);
  const sender = new PartSender<ToExtension>(
    (message) => output.write(message),
    async () => void (await (output.writableNeedDrain ? once(output, "drain") : nextTurn())),
  );
  return sender.send.bind(sender);
}
