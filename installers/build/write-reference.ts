import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { reference } from "./reference.ts";

writeFileSync(join(import.meta.dirname, "..", "..", "docs", "reference.md"), reference());
