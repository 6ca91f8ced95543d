import { HOST_NAME, type ToExtension, type ToHost } from "../../protocol/link.ts";
import { type Part, PartJoiner, PartSender } from "../../protocol/parts.ts";
import { VERSION } from "../../protocol/version.ts";
import type { Identity } from "./identity.ts";

const FIRST_RETRY_MS = 50;
const LAST_RETRY_MS = 20_000;

export type Send = (lane: number, message: ToHost) => void;

export interface LinkListener {
  /** `send` belongs to this host: what is sent with it after the host is gone reaches no other. */
  onMessage(message: ToExtension, send: Send): void;
  onDown(problem: string): void;
}

/** Keeps a host running. The open port also keeps the worker alive. */
export class NativeLink {
  readonly #identity: Identity;
  readonly #listener: LinkListener;
  #port: chrome.runtime.Port | undefined;
  #retryMs = FIRST_RETRY_MS;
  #retry: ReturnType<typeof setTimeout> | undefined;

  constructor(identity: Identity, listener: LinkListener) {
    this.#identity = identity;
    this.#listener = listener;
  }

  connect(): void {
    if (this.#port) return;
    clearTimeout(this.#retry);
    const port = chrome.runtime.connectNative(HOST_NAME);
    this.#port = port;
    let served = false;
    const joiner = new PartJoiner<ToExtension>();
    const sender = new PartSender<ToHost>(
      (message) => this.#port === port && port.postMessage(message),
      () => new Promise((resolve) => setTimeout(resolve)),
    );
    const send: Send = (lane, message) => void sender.send(lane, message)?.catch(() => {});
    const down = (problem: string): void => {
      this.#port = undefined;
      this.#retryMs = served ? FIRST_RETRY_MS : Math.min(this.#retryMs * 2, LAST_RETRY_MS);
      this.#retry = setTimeout(() => this.connect(), this.#retryMs);
      this.#listener.onDown(problem);
    };
    port.onMessage.addListener((received: ToExtension | Part) => {
      const message = joiner.take(received);
      served ||= message?.type === "ready";
      if (message) this.#listener.onMessage(message, send);
      if (message?.type !== "refused") return;
      port.disconnect();
      down(message.message);
    });
    port.onDisconnect.addListener(() => down(chrome.runtime.lastError?.message ?? "The host has exited."));
    const { id, name, token } = this.#identity;
    send(0, { type: "hello", browser: { id, name }, token, version: VERSION });
  }
}
