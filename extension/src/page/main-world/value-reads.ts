import type { Hooks } from "./hooks.ts";

/**
 * Tells whether the page reads the value of the field that the agent types in. A field holds what is typed whether or not
 * the app takes notice, so nothing else shows that it never did.
 */
export function watchValueReads({ signal, send, on }: Hooks): void {
  const names = ["value", "valueAsNumber", "valueAsDate"];
  let count = 0;

  on("value-watch", () => {
    let field = document.activeElement;
    while (field?.shadowRoot?.activeElement) field = field.shadowRoot.activeElement;
    // A framework or a mask that has a property of its own there reads the value in its own way.
    if (!field || !/^(?:input|textarea)$/.test(field.localName) || Object.hasOwn(field, "value")) return;
    const [own, id] = [field, ++count];
    const getters = new Set<unknown>();
    const restore = (): void => {
      signal.removeEventListener("abort", restore);
      for (const name of names)
        if (getters.has(Object.getOwnPropertyDescriptor(own, name)?.get)) Reflect.deleteProperty(own, name);
    };
    const use = (): void => {
      restore();
      send("value-used", id);
    };
    for (const name of names.filter((each) => each in own && !Object.hasOwn(own, each))) {
      const get = (): unknown => {
        use();
        return Reflect.get(Object.getPrototypeOf(own), name, own);
      };
      const set = (value: unknown): void => {
        use();
        Reflect.set(Object.getPrototypeOf(own), name, value, own);
      };
      getters.add(get);
      Object.defineProperty(own, name, { get, set, configurable: true });
    }
    signal.addEventListener("abort", restore);
    send("value-watched", id);
  });
}
