import { execFile, fork } from "node:child_process";
import { once } from "node:events";

// Starting a program takes longer the larger its parent is, so a small process of its own starts those that are timed.
const isSpawner = process.argv[1] === import.meta.filename;
const spawner = isSpawner ? undefined : fork(import.meta.filename);

if (isSpawner)
  process.on("message", ([program, words, options]) =>
    execFile(program, words, { ...options, maxBuffer: 2 ** 28 }, (error, stdout) =>
      process.send({ error: error?.message, stdout }),
    ),
  );

/** Runs one program at a time, and gives what it printed. */
export async function runProgram(program, words, options) {
  spawner.send([program, words, options]);
  const [{ error, stdout }] = await once(spawner, "message");
  if (error) throw new Error(error);
  return stdout;
}

export const stopSpawner = () => spawner.disconnect();
