/** Equal to the version in package.json, which a test checks. */
export const VERSION = "0.1.0";

export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, "en", { numeric: true }) < 0;
}
