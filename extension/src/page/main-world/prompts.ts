import type { Hooks } from "./hooks.ts";

/**
 * No event tells that the browser is asking the person for a permission, so it reports the calls that are waiting for one.
 * It also holds `print()` back, whose dialog would stop the page until somebody closes it, and ends a loop of dialogs.
 */
export function reportPrompts({ send, on, wrap }: Hooks): void {
  const waiting: string[] = [];
  const [startedAt, pageScriptMs] = [performance.now(), 5000];
  let hasUnreportedPrint = false;

  const report = (): void => void send("waiting", waiting.join());
  /** Returns the function that ends the wait. */
  const begin = (permission: string): (() => void) => {
    let isOver = false;
    waiting.push(permission);
    report();
    return () => {
      if (!isOver) waiting.splice(waiting.indexOf(permission), 1);
      isOver = true;
      report();
    };
  };
  const prototypeOf = (name: string): object | undefined => Reflect.get(window, name)?.prototype;
  const wrapPromise = (owner: object | undefined, name: string, needs: (options: unknown) => string | false): void =>
    wrap(owner, name, (original, [options]) => {
      const [result, permission] = [original(), needs(options)];
      return permission && result instanceof Promise ? result.finally(begin(permission)) : result;
    });

  for (const [type, name, permission] of [
    ["PushManager", "subscribe", "notifications"],
    ["MediaDevices", "getDisplayMedia", "display-capture"],
    ["Clipboard", "read", "clipboard-read"],
    ["Clipboard", "readText", "clipboard-read"],
    ["Navigator", "requestMIDIAccess", "midi"],
    ["Document", "requestStorageAccess", "storage-access"],
    ["USB", "requestDevice", "device"],
    ["HID", "requestDevice", "device"],
    ["Bluetooth", "requestDevice", "device"],
    ["Serial", "requestPort", "device"],
  ] as const)
    wrapPromise(prototypeOf(type), name, () => permission);
  wrapPromise(Reflect.get(window, "Notification"), "requestPermission", () => "notifications");
  wrapPromise(prototypeOf("MediaDevices"), "getUserMedia", (options) =>
    Object(options).video ? "camera" : "microphone",
  );
  // A conditional request shows nothing until the person picks a passkey in a field.
  for (const name of ["get", "create"])
    wrapPromise(
      prototypeOf("CredentialsContainer"),
      name,
      (options) => "publicKey" in Object(options) && Object(options).mediation !== "conditional" && "passkey",
    );
  for (const name of ["getCurrentPosition", "watchPosition"])
    wrap(prototypeOf("Geolocation"), name, (original, args) => {
      if (typeof args[0] !== "function") return original();
      const end = begin("geolocation");
      for (const [index, callback] of [args[0], args[1]].entries())
        args[index] = (value: unknown): void => {
          end();
          if (typeof callback === "function") callback(value);
        };
      return original();
    });

  const holdPrint = (target: Window): void =>
    wrap(target, "print", (original) => {
      // A frame that was made only to be printed may be gone before it has a page script, so its parents are told too.
      const windows: Window[] = [window];
      for (const each of windows) if (each.frameElement) windows.push(each.parent);
      if (windows.some((each) => send("is-persons", undefined, each))) return original();
      const isReported = windows.some((each) => send("printed", undefined, each));
      // A page script that has not come by now never will, and the tab may be the person's again.
      if (!isReported && performance.now() - startedAt > pageScriptMs) return original();
      hasUnreportedPrint = !isReported;
      for (const type of ["beforeprint", "afterprint"]) target.dispatchEvent(new Event(type));
      return undefined;
    });
  holdPrint(window);
  // A window that is opened, written and printed in one go stops its opener too.
  wrap(window, "open", (original, [url]) => {
    const opened = original() as Window | null;
    if (opened && !url && Object.getPrototypeOf(opened) !== null) holdPrint(opened);
    return opened;
  });

  // To leave a page that opens dialogs in a loop, the worker switches scripts off. That does not stop one that is running,
  // but it shows here, in that no listener is called.
  const areScriptsOn = (): boolean => {
    const probe = new EventTarget();
    probe.addEventListener("probe", (event) => event.preventDefault());
    return !probe.dispatchEvent(new Event("probe", { cancelable: true }));
  };
  for (const name of ["alert", "confirm", "prompt"])
    wrap(window, name, (original) => {
      if (!areScriptsOn()) throw new Error("the page is being left");
      return original();
    });

  on("listening", () => {
    if (waiting.length > 0) report();
    if (hasUnreportedPrint) hasUnreportedPrint = !send("printed");
  });
}
