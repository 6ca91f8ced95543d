/** The page script's side of `main-world/prompts.ts`. A page can forge its events, but no text of theirs is passed on. */

import { ASKED_FOR, type AskedFor, type PageMessage } from "../../common/page-messages.ts";
import { mainWorld } from "../dom/main-world.ts";
import { action } from "./action.ts";

class Prompts {
  /** The tab is the person's for now. */
  isHeld = false;
  /** Resolves when the worker has been told of the page's last request for a permission. */
  told: Promise<void> | undefined;

  listen(post: (message: PageMessage) => void, signal: AbortSignal): void {
    const on = (name: string, listener: (event: Event) => void): void => mainWorld.on(name, signal, listener);
    on("is-persons", (event) => (this.isHeld || action.wasLastPressForeign) && event.preventDefault());
    on("is-held", (event) => this.isHeld && event.preventDefault());
    on("printed", (event) => {
      event.preventDefault();
      post({ type: "printed" });
    });
    let waiting: AskedFor[] = [];
    const tell = (): void => {
      const told = undecided(waiting, tell).then((asked) => {
        if (this.told !== told) return;
        this.told = undefined;
        if (!signal.aborted) post({ type: "asking", asked });
      });
      this.told = told;
    };
    on("waiting", (event) => {
      const names = String(Reflect.get(event, "detail")).split(",");
      waiting = ASKED_FOR.filter((name) => names.includes(name));
      tell();
    });
    mainWorld.send("listening");
  }
}

/** Those that the person has neither allowed nor refused. What the browser keeps no decision on is asked each time. */
async function undecided(names: AskedFor[], onDecision: () => void): Promise<AskedFor[]> {
  const states = await Promise.all(
    names.map(async (name) => {
      const status = await navigator.permissions.query({ name: name as PermissionName }).catch(() => undefined);
      if (status?.state === "prompt") status.addEventListener("change", onDecision, { once: true });
      return status?.state ?? "prompt";
    }),
  );
  return names.filter((_, index) => states[index] === "prompt");
}

export const prompts = new Prompts();
