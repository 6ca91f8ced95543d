import { spawnSync } from "node:child_process";
import { findProgram } from "../../native-host/src/setup/find-browser.ts";

/** Gives a macOS binary an ad-hoc signature. Returns the reason if that fails. */
export function signAdHoc(binary: string): string | undefined {
  const codesign = findProgram("codesign");
  if (!codesign) return "no `codesign` is on the PATH";
  // On systems other than macOS, sigtool's codesign needs the allocator from cctools, which has its target in its name.
  const allocator = process.env.CODESIGN_ALLOCATE ?? findProgram("arm64-apple-darwin20.0.0-codesign_allocate");
  const { status, stderr, error } = spawnSync(codesign, ["--force", "--sign", "-", "--identifier", "tabrein", binary], {
    encoding: "utf8",
    env: { ...process.env, ...(allocator && { CODESIGN_ALLOCATE: allocator }) },
  });
  return status === 0 ? undefined : `codesign failed: ${error?.message ?? stderr.trim()}`;
}
