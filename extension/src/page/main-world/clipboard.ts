import type { Hooks } from "./hooks.ts";

/** What the page copies for an agent goes to the session's clipboard. The system's is the person's. */
export function divertCopies({ send, wrap }: Hooks): void {
  const clipboard: object | undefined = Reflect.get(window, "Clipboard")?.prototype;
  wrap(clipboard, "writeText", (proceed, [text]) =>
    !send("is-persons") && send("copied", JSON.stringify([String(text)])) ? Promise.resolve() : proceed(),
  );
  wrap(clipboard, "write", (proceed, [items]) => {
    if (send("is-persons") || !send("copied", "[]")) return proceed();
    const [item] = items as ClipboardItem[];
    const textOf = async (type: string): Promise<string> =>
      item?.types.includes(type) ? (await item.getType(type)).text() : "";
    return Promise.all(["text/plain", "text/html"].map(textOf)).then(
      (texts) => void send("copied", JSON.stringify(texts)),
    );
  });
  wrap(Document.prototype, "execCommand", (proceed, [command]) => {
    const name = String(command).toLowerCase();
    if ((name !== "copy" && name !== "cut") || send("is-persons") || !send("copy-selection", name)) return proceed();
    return name === "copy" || proceed(["delete"]);
  });
}
