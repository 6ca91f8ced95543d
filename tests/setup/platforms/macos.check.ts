import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { released } from "./needs.ts";

const LC_CODE_SIGNATURE = 0x1d;
const CODE_DIRECTORY = 0xfade0c02;

// Nothing here can run these binaries. This repeats the kernel's test of an ad-hoc signature.
test.for(["tabrein-macos-x64", "tabrein-macos-arm64"])("every page of %s has the hash in its signature", (name) => {
  const binary = readFileSync(released(name));
  const commands = [32];
  while (commands.length < binary.readUInt32LE(16))
    commands.push(commands.at(-1) + binary.readUInt32LE(commands.at(-1) + 4));
  const command = commands.find((at) => binary.readUInt32LE(at) === LC_CODE_SIGNATURE);
  expect(command, "it has a signature").toBeDefined();
  const signedBytes = binary.readUInt32LE(command + 8);
  const signature = binary.subarray(signedBytes);
  const directory = signature.subarray(signature.readUInt32BE(16));
  expect([directory.readUInt32BE(0), directory.readUInt32BE(32)]).toEqual([CODE_DIRECTORY, signedBytes]);
  const pageBytes = 2 ** directory[39];
  const hashes = [];
  for (let at = 0; at < signedBytes; at += pageBytes)
    hashes.push(
      createHash("sha256")
        .update(binary.subarray(at, Math.min(at + pageBytes, signedBytes)))
        .digest(),
    );
  const stored = directory.subarray(directory.readUInt32BE(16)).subarray(0, directory.readUInt32BE(28) * 32);
  expect(Buffer.concat(hashes).equals(stored)).toBe(true);
  expect(binary.subarray(0, signedBytes).includes("service-worker-loader.js")).toBe(true);
});
