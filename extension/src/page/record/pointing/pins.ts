import type { Pin } from "../../../common/pointing.ts";
import { t } from "../../../ui/parts/i18n.ts";
import { Pass } from "../../dom/pass.ts";
import { placeOver } from "../../overlay/marks.ts";
import { resolveTarget } from "../../targets/narrowing.ts";

/** How often a pin whose element has gone looks for another. */
const SEARCH_MS = 500;

interface Drawn {
  pin: Pin;
  box: HTMLElement;
  button: HTMLButtonElement;
}

/** The numbered pins in one document. Each follows its element, and the one that takes its place. */
export class Pins {
  readonly #elements = new Map<string, Element>();
  #drawn = new Map<string, Drawn>();
  #searchedAt = 0;

  /** For a pin that the worker has yet to number. */
  bind(id: string, element: Element): void {
    this.#elements.set(id, element);
  }

  elementOf(id: string): Element | undefined {
    const [known, pin] = [this.#elements.get(id), this.#drawn.get(id)?.pin];
    if (known?.isConnected) return known;
    if (pin?.address !== location.href) return undefined;
    const [found, another] =
      Object.values(resolveTarget(pin.target, new Pass())).find(({ length }) => length > 0) ?? [];
    if (!found || another) return undefined;
    this.#elements.set(id, found);
    return found;
  }

  /** Only while the person picks do pins take clicks. At other times they must be in nobody's way. */
  show(pins: Pin[], surface: Element, takesClicks: boolean): void {
    const before = this.#drawn;
    this.#drawn = new Map(pins.map((pin) => [pin.id, { ...(before.get(pin.id) ?? newPin(surface)), pin }]));
    for (const [id, { box }] of before) if (!this.#drawn.has(id)) box.remove();
    for (const { pin, box, button } of this.#drawn.values()) {
      box.classList.toggle("sent", pin.isSent);
      Object.assign(button, { textContent: pin.number, value: pin.id, inert: !takesClicks });
      button.ariaLabel = t("commentNumber", String(pin.number));
    }
    this.#searchedAt = 0;
    this.draw();
  }

  draw(): void {
    const maySearch = Date.now() > this.#searchedAt + SEARCH_MS;
    if (maySearch) this.#searchedAt = Date.now();
    for (const [id, { pin, box }] of this.#drawn) {
      const element = maySearch ? this.elementOf(id) : this.#elements.get(id);
      const rect = element?.checkVisibility({ visibilityProperty: true }) ? element.getBoundingClientRect() : undefined;
      const { region } = pin;
      const place = rect && region ? { ...region, x: rect.x + region.x, y: rect.y + region.y } : rect;
      placeOver(box, place);
      // Its number would be cut off outside.
      box.classList.toggle("at-edge", place !== undefined && (place.x < 16 || place.y < 16));
    }
  }
}

function newPin(surface: Element): Omit<Drawn, "pin"> {
  const box = Object.assign(document.createElement("div"), { className: "mark pin" });
  surface.prepend(box);
  return { box, button: box.appendChild(Object.assign(document.createElement("button"), { type: "button" })) };
}
