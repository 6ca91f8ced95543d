/** The page script's end of the channel in `main-world/hooks.ts`. A page can forge whatever comes through it. */
class MainWorld {
  #channel = "";

  start(channel: string, signal: AbortSignal): void {
    this.#channel = channel;
    signal.addEventListener("abort", () => this.send("leave"));
  }

  /** To answer yes, the listener cancels the event. */
  on(name: string, signal: AbortSignal, listener: (event: Event, detail: unknown) => void): void {
    addEventListener(`${this.#channel}:${name}`, (event) => listener(event, Reflect.get(event, "detail")), { signal });
  }

  send(name: string, dataTransfer?: DataTransfer): void {
    const type = `${this.#channel}:${name}`;
    dispatchEvent(dataTransfer ? new DragEvent(type, { dataTransfer }) : new Event(type));
  }
}

export const mainWorld = new MainWorld();
