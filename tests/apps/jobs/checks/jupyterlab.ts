import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "../../../harness/browser.ts";

export const CODE = `def fee(nights):
    if nights > 3:
        return {"rate": 2}["rate"] * nights
    return nights

print("fee", fee(21))`;

export const COMMAND = "cksum < depths.csv | tee sum.txt\n";

export async function checkNotebook(files) {
  const path = join(files, "fees.ipynb");
  const saved = () => existsSync(path) && JSON.parse(readFileSync(path, "utf8")).cells[0]?.outputs[0];
  assert.equal((await until(saved, "the notebook")).text.join(""), "fee 42\n");
  assert.equal(JSON.parse(readFileSync(path, "utf8")).cells[0].source.join(""), CODE);
  assert.ok(!existsSync(join(files, "Untitled.ipynb")));
}

export function checkSum(files, shown) {
  assert.equal(readFileSync(join(files, "sum.txt"), "utf8"), `${shown}\n`);
}
