import { Input, Output } from "chrome-native-messaging";
import type { ToExtension, ToHost } from "#protocol/native-messages.ts";
import { type Part, PartJoiner, PartSender, type Receipt } from "#protocol/parts.ts";
import { collectGarbageSoon } from "./memory.ts";

/** Sends a message. Those of one lane keep their order. A promise means that it is still being sent. */
export type SendToExtension = (lane: number, message: ToExtension, json?: string) => Promise<void> | undefined;

/**
 * The host's end of native messaging, on stdin and stdout. The framing library has no size limit and buffers
 * quadratically, so it only ever sees small messages: both sides split the large ones.
 */
export function openNativePort(onMessage: (message: ToHost) => void, onClose: () => void): SendToExtension {
  // The library calls `new Buffer()`.
  process.noDeprecation = true;
  const joiner = new PartJoiner<ToHost>();
  // One for each part that is on its way. A lane sends its next part when the extension has acknowledged the previous
  // one.
  const awaitingReceipt: (() => void)[] = [];
  process.stdin
    .pipe(new Input())
    .on("data", (received: ToHost | Part | Receipt) => {
      if (received.type === "receipt" || received.type === "part") collectGarbageSoon();
      if (received.type === "receipt") return awaitingReceipt.shift()?.();
      const message = joiner.take(received);
      if (message) onMessage(message);
    })
    .on("end", onClose);
  const output = new Output();
  output.pipe(process.stdout).on("error", onClose);
  const sender = new PartSender<ToExtension>(
    (message) => output.write(message),
    () => new Promise((resolve) => awaitingReceipt.push(resolve)),
  );
  return sender.send.bind(sender);
}
