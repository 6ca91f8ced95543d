import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { homeFolder, tabreinHome } from "../native-host/src/client/home.ts";

export interface ProgramFiles {
  extension: string;
  /** What the browser launches. */
  host: string;
}

/** Copies the program and the extension into `$TABREIN_HOME`, so that they outlive the checkout or the package. */
export function writeProgramFiles(): ProgramFiles {
  const source = dirname(realpathSync(process.argv[1] ?? ""));
  const [bin, extension] = [homeFolder("bin"), homeFolder("extension")];
  mkdirSync(bin, { recursive: true, mode: 0o700 });
  if (source !== realpathSync(bin)) {
    for (const name of ["package.json", "lib", "tabrein"])
      replace(join(bin, name), (draft) => cpSync(join(source, name), draft, { recursive: true }));
    replace(extension, (draft) => cpSync(join(source, "extension"), draft, { recursive: true }));
  }
  // A browser that was started from the desktop has neither the shell's PATH nor its TABREIN_HOME.
  const script = `#!/bin/sh\nexport TABREIN_HOME=${shellWord(tabreinHome())}\nexec ${shellWord(process.execPath)} ${shellWord(join(bin, "tabrein"))} "$@"\n`;
  const host = join(bin, "tabrein-host");
  replace(host, (draft) => writeFileSync(draft, script, { mode: 0o755 }));
  return { extension, host };
}

/** Writes beside the path first, so that a failure leaves what was there. */
function replace(path: string, write: (draft: string) => void): void {
  const draft = `${path}.${process.pid}.tmp`;
  write(draft);
  if (sameContent(draft, path)) {
    rmSync(draft, { recursive: true });
    return;
  }
  rmSync(path, { recursive: true, force: true });
  renameSync(draft, path);
}

/** A running browser loads these files again and again, so they are left alone unless they differ. */
function sameContent(a: string, b: string): boolean {
  if (!existsSync(b)) return false;
  if (statSync(a).isFile()) return statSync(b).isFile() && readFileSync(a).equals(readFileSync(b));
  return readdirSync(a).every((name) => sameContent(join(a, name), join(b, name)));
}

function shellWord(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
