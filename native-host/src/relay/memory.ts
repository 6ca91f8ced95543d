import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

const QUIET_MS = 1000;

let timer: NodeJS.Timeout | undefined;

/** A relay keeps almost nothing, but under steady traffic V8 would let its heap grow by some 35 MB. */
export function keepHeapSmall(): void {
  setFlagsFromString("--semi-space-growth-factor=1 --optimize-for-size --expose-gc");
}

/** An idle host allocates nothing, so V8 would never collect what a large message has left. */
export function collectGarbageSoon(): void {
  clearTimeout(timer);
  timer = setTimeout(() => runInNewContext('gc({ type: "major", flavor: "last-resort" })'), QUIET_MS).unref();
}
