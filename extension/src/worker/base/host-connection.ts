import { HOST_NAME, type ToExtension, type ToHost } from "#protocol/native-messages.ts";
import { type Part, PartJoiner, PartSender, type Receipt } from "#protocol/parts.ts";
import { VERSION } from "#protocol/version.ts";
import type { HostState } from "../../common/ui-messages.ts";
import { type Identity, storeName } from "./identity.ts";
import { stateChanged } from "./state-changes.ts";

const FIRST_RETRY_MS = 50;
const LAST_RETRY_MS = 20_000;

/** The lane of the extension's own messages. Connections are numbered from 1. */
const OWN_LANE = 0;

export type Send = (lane: number, message: ToHost) => void;

export interface HostListener {
  /** `send` belongs to this host: what is sent with it after the host is gone reaches no other. */
  onMessage(message: ToExtension, send: Send): void;
  onDown(wasUp: boolean): void;
}

/** Keeps a host running. The open port also keeps the worker alive. */
export class HostConnection {
  state: HostState = { state: "down", reason: "starting", detail: "" };
  refusedName: string | undefined;
  readonly #identity: Identity;
  readonly #listener: HostListener;
  #send: Send | undefined;
  #retryMs = FIRST_RETRY_MS;
  #retry: ReturnType<typeof setTimeout> | undefined;

  constructor(identity: Identity, listener: HostListener) {
    this.#identity = identity;
    this.#listener = listener;
  }

  connect(): void {
    if (this.#send) return;
    clearTimeout(this.#retry);
    const port = chrome.runtime.connectNative(HOST_NAME);
    const joiner = new PartJoiner<ToExtension>();
    const sender = new PartSender<ToHost>(
      (message) => this.#send === send && port.postMessage(message),
      () => new Promise((resolve) => setTimeout(resolve)),
    );
    const send: Send = (lane, message) => void sender.send(lane, message)?.catch(() => {});
    this.#send = send;
    port.onMessage.addListener((received: ToExtension | Part) => {
      if (received.type === "part") port.postMessage({ type: "receipt" } satisfies Receipt);
      const message = joiner.take(received);
      if (message?.type === "refused") {
        port.disconnect();
        this.#down(message.reason, message.message);
      } else if (message?.type === "renamed") this.#takeName(message.name, message.accepted);
      else if (message) {
        if (message.type === "ready") this.#setState({ state: "up", hostVersion: message.version });
        this.#listener.onMessage(message, send);
      }
    });
    port.onDisconnect.addListener(() => {
      // The browser says why only in words.
      const detail = chrome.runtime.lastError?.message ?? "";
      this.#down(/not found/.test(detail) ? "no_host" : /forbidden/.test(detail) ? "forbidden" : "exited", detail);
    });
    const { id, name, token } = this.#identity;
    send(OWN_LANE, { type: "hello", browser: { id, name }, token, version: VERSION });
  }

  /** Only the host knows the other browsers' names, so it decides while it is connected. */
  rename(name: string): void {
    if (this.state.state === "up") this.#send?.(OWN_LANE, { type: "rename", name });
    else this.#takeName(name, true);
    this.connect();
  }

  #takeName(name: string, accepted: boolean): void {
    this.refusedName = accepted ? undefined : name;
    if (accepted) storeName(this.#identity, name);
    stateChanged();
  }

  #down(reason: Extract<HostState, { state: "down" }>["reason"], detail: string): void {
    const wasUp = this.state.state === "up";
    this.#send = undefined;
    this.#retryMs = wasUp ? FIRST_RETRY_MS : Math.min(this.#retryMs * 2, LAST_RETRY_MS);
    this.#retry = setTimeout(() => this.connect(), this.#retryMs);
    this.#setState({ state: "down", reason: wasUp ? "starting" : reason, detail });
    this.#listener.onDown(wasUp);
  }

  #setState(state: HostState): void {
    this.state = state;
    stateChanged();
  }
}
