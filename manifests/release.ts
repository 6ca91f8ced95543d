export const CHECKSUMS_FILE = "SHA256SUMS";

export const TARGETS = ["linux-x64", "linux-arm64", "macos-x64", "macos-arm64", "win-x64"] as const;
export type Target = (typeof TARGETS)[number];

export function binaryName(target: Target): string {
  return `tabrein-${target}${target === "win-x64" ? ".exe" : ""}`;
}

/** The target that runs on this machine. Windows on Arm runs the x64 one. */
export function thisTarget(): Target | undefined {
  if (process.platform === "win32") return "win-x64";
  return TARGETS.find((target) => target === `${process.platform.replace("darwin", "macos")}-${process.arch}`);
}
