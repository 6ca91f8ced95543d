import { type JSX, render } from "preact";
import type { Box } from "../../../common/page-api.ts";
import { type FromPointing, POINTING_PORT, type PointingView } from "../../../common/pointing.ts";
import { LANGUAGE, t } from "../../../ui/parts/i18n.ts";
import { Layer } from "../../overlay/layer.ts";
import { overlay } from "../../overlay/overlay.tsx";
import { Picker } from "./picker.ts";
import { Pins } from "./pins.ts";
import { placed, spotOf } from "./spots.ts";

const RECONNECT_MS = 200;

const NOTHING: PointingView = { pins: [], isPicking: false, isHidden: false };

/** Its words let the pointer through, so that what is under them can be picked too. */
function Hint(): JSX.Element {
  return (
    <section class="tabrein hint-bar row" lang={LANGUAGE} aria-label={t("comments")}>
      <p class="grow" role="status">
        <b>{t("pointHow")}</b> <span class="hint">{t("pointKeys")}</span>
      </p>
      <button type="button" class="primary">
        {t("pointDone")}
      </button>
    </section>
  );
}

/** One document's part in pointing: the picker, the pins, and a port of their own. It leaves nothing once both are gone. */
class Pointing {
  readonly pins = new Pins();
  #port: chrome.runtime.Port | undefined;
  #shown: { layer: Layer; hint: HTMLElement; end: AbortController } | undefined;
  #picking: { picker: Picker; end: AbortController } | undefined;
  #isHidden = false;

  /** The worker answers with what there is to show. */
  connect(): void {
    // An SVG or XML document cannot hold the layer.
    if (this.#port || !(document.createElement("div") instanceof HTMLElement)) return;
    try {
      this.#port = chrome.runtime.connect({ name: POINTING_PORT });
    } catch {
      // The extension was switched off or replaced.
      this.#show(NOTHING);
      return;
    }
    this.#port.onMessage.addListener((view: PointingView) => this.#show(view));
    this.#port.onDisconnect.addListener(() => {
      void chrome.runtime.lastError;
      this.#port = undefined;
      setTimeout(() => this.#shown && this.connect(), RECONNECT_MS);
    });
  }

  setHidden(isHidden: boolean): void {
    this.#shown?.layer.surface.classList.toggle("hidden", isHidden);
  }

  #show({ pins, isPicking, isHidden }: PointingView): void {
    if (!isPicking) this.#picking?.end.abort();
    if (!isPicking) this.#picking = undefined;
    if (isHidden !== this.#isHidden) overlay.setHidden(isHidden);
    this.#isHidden = isHidden;
    if (!isPicking && pins.length === 0) {
      this.#leave();
      return;
    }
    const { layer, hint } = this.#shown ?? this.#enter();
    if (isPicking && !this.#picking) this.#beginPicking(layer);
    render(isPicking && window === top ? <Hint /> : null, hint);
    this.pins.show(pins, layer.surface, isPicking);
    this.setHidden(isHidden);
  }

  #enter(): { layer: Layer; hint: HTMLElement } {
    const end = new AbortController();
    const layer = new Layer("tabrein-pins", end.signal);
    this.#shown = { layer, hint: layer.surface.appendChild(document.createElement("div")), end };
    const draw = (): void => {
      if (end.signal.aborted) return;
      this.pins.draw();
      this.#picking?.picker.draw();
      requestAnimationFrame(draw);
    };
    requestAnimationFrame(draw);
    // The worker connects a page again when it comes back from the back/forward cache.
    addEventListener("pagehide", () => this.#show(NOTHING), { signal: end.signal });
    return this.#shown;
  }

  #leave(): void {
    if (this.#shown) this.pins.show([], this.#shown.layer.surface, false);
    this.#shown?.end.abort();
    this.#port?.disconnect();
    [this.#shown, this.#port] = [undefined, undefined];
  }

  #beginPicking(layer: Layer): void {
    const end = new AbortController();
    const onButton = (button: HTMLButtonElement | undefined): void =>
      this.#post(button?.value ? { type: "open", id: button.value } : { type: button ? "done" : "escape" });
    const onPick = (element: Element, region: Box | undefined): void => this.#pick(element, region);
    this.#picking = { picker: new Picker(layer, { onButton, onPick }, end.signal), end };
  }

  #pick(element: Element, region: Box | undefined): void {
    const spot = spotOf(element, region);
    this.pins.bind(spot.id, element);
    // This is how `sourceFacts` gets hold of the element, in the page's own world.
    const handOver = (): boolean => element.dispatchEvent(new Event(spot.id, { composed: true }));
    addEventListener(`${spot.id}?`, handOver, { once: true });
    this.#post({ type: "picked", spot, placed: placed(region ?? element.getBoundingClientRect()) });
  }

  #post(message: FromPointing): void {
    this.#port?.postMessage(message);
  }
}

export const pointing = new Pointing();
