import { REDDIT } from "./reddit.ts";
import type { Reader } from "./site-fetch.ts";

export const READERS: Reader[] = [REDDIT];
