import type { Hooks } from "./hooks.ts";

/**
 * Gives the files of an `upload` to a page that asks with `showOpenFilePicker()` or `showDirectoryPicker()`, and gives the
 * files of a folder their paths. The browser can do neither without files on its own disk.
 */
export function answerFilePickers({ send, on, wrap }: Hooks): void {
  let given: File[] = [];
  on("files", (event) => {
    const { dataTransfer } = event as DragEvent;
    const paths: string[] = JSON.parse(dataTransfer?.getData("text/plain") ?? "[]");
    given = [...(dataTransfer?.files ?? [])];
    for (const [index, file] of given.entries())
      if (paths[index]) Object.defineProperty(file, "webkitRelativePath", { value: paths[index] });
  });

  const handleOf = (prototype: object, members: Record<string, unknown>): object => {
    const mayOnlyRead = async (options?: { mode?: string }): Promise<string> =>
      options?.mode === "readwrite" ? "denied" : "granted";
    const refuse = (): Promise<never> => Promise.reject(new DOMException("It can only be read", "NotAllowedError"));
    const shared = { queryPermission: mayOnlyRead, requestPermission: mayOnlyRead, createWritable: refuse };
    return Object.create(prototype, Object.getOwnPropertyDescriptors({ ...shared, ...members }));
  };
  const fileHandle = (file: File): object =>
    handleOf(FileSystemFileHandle.prototype, { kind: "file", name: file.name, getFile: async () => file });
  const folderHandle = (files: File[], depth: number): object => {
    const partsOf = (file: File): string[] => file.webkitRelativePath.split("/");
    const groups = Map.groupBy(files, (file) => partsOf(file)[depth + 1] ?? "");
    const children = new Map(
      [...groups].map(([name, inside]) => {
        const first = inside[0] as File;
        return [name, partsOf(first).length > depth + 2 ? folderHandle(inside, depth + 1) : fileHandle(first)];
      }),
    );
    const child = async (name: string): Promise<object> =>
      children.get(name) ?? Promise.reject(new DOMException(name, "NotFoundError"));
    const lister = (what: "entries" | "keys" | "values"): (() => AsyncGenerator<unknown>) =>
      async function* (): AsyncGenerator<unknown> {
        yield* children[what]();
      };
    return handleOf(FileSystemDirectoryHandle.prototype, {
      kind: "directory",
      name: partsOf(files[0] as File)[depth],
      getFileHandle: child,
      getDirectoryHandle: child,
      entries: lister("entries"),
      keys: lister("keys"),
      values: lister("values"),
      [Symbol.asyncIterator]: lister("entries"),
    });
  };

  wrap(window, "showOpenFilePicker", (proceed, [options]) =>
    send("pick-files", Object(options).multiple ? "files" : "file")
      ? Promise.resolve(given.splice(0).map(fileHandle))
      : proceed(),
  );
  wrap(window, "showDirectoryPicker", (proceed) =>
    send("pick-files", "folder") ? Promise.resolve(folderHandle(given.splice(0), 0)) : proceed(),
  );
}
