/**
 * A message of more than 1 MiB from the host kills the native port, and the host's framing library is slow on large
 * ones from the browser. So both sides cut a large message's JSON into parts.
 */
export interface Part {
  type: "part";
  /** Parts of different messages may interleave, so that a large message does not stall small ones. */
  message: number;
  text: string;
  last: boolean;
}

/**
 * The extension's acknowledgement of each part. The browser accepts parts faster than it passes them on, so without it
 * other messages would queue behind them.
 */
export interface Receipt {
  type: "receipt";
}

/** One UTF-16 unit takes at most 3 bytes in a part: JSON text holds no raw control characters. */
export const PART_LENGTH = 128 * 1024;

export function* split(json: string, message: number, partLength: number = PART_LENGTH): Generator<Part> {
  for (let start = 0; start < json.length; ) {
    let end = Math.min(start + partLength, json.length);
    // The browser would replace each half of a cut surrogate pair.
    if ((json.codePointAt(end - 1) ?? 0) > 0xffff) end += 1;
    yield { type: "part", message, text: json.slice(start, end), last: end === json.length };
    start = end;
  }
}

export class PartJoiner<Message extends { type: string }> {
  readonly #pending = new Map<number, string[]>();

  /** Returns a whole message, or `undefined` while parts of it are still to come. */
  take(received: Message | Part): Message | undefined {
    if (!isPart(received)) return received;
    const texts = this.#pending.get(received.message) ?? [];
    texts.push(received.text);
    if (!received.last) {
      this.#pending.set(received.message, texts);
      return undefined;
    }
    this.#pending.delete(received.message);
    return JSON.parse(texts.join(""));
  }
}

function isPart(message: { type: string }): message is Part {
  return message.type === "part";
}

/** Sends messages whole or in parts. Those of one lane keep their order, and lanes take turns part by part. */
export class PartSender<Message> {
  readonly #post: (message: Message | Part) => void;
  readonly #pause: () => Promise<void>;
  readonly #busyLanes = new Map<number, Promise<void>>();
  #messages = 0;

  /** `pause` resolves when the next part may follow. */
  constructor(post: (message: Message | Part) => void, pause: () => Promise<void>) {
    this.#post = post;
    this.#pause = pause;
  }

  /** Returns a promise only when the message could not be sent immediately. */
  send(lane: number, message: Message, json: string = JSON.stringify(message)): Promise<void> | undefined {
    const earlier = this.#busyLanes.get(lane);
    if (!earlier && json.length <= PART_LENGTH) {
      this.#post(message);
      return undefined;
    }
    const sent = (earlier ?? Promise.resolve()).then(async () => {
      for (const part of split(json, ++this.#messages)) {
        this.#post(part);
        await this.#pause();
      }
      if (this.#busyLanes.get(lane) === sent) this.#busyLanes.delete(lane);
    });
    this.#busyLanes.set(lane, sent);
    return sent;
  }
}
