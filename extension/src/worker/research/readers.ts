import type { Reader } from "./site-fetch.ts";

export const READERS: Reader[] = Object.values(
  import.meta.glob<Reader>("./readers/*.ts", { eager: true, import: "reader" }),
);
