import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";

/** An entry of the list that Vite's `build.license` writes. */
interface BundledPackage {
  name: string;
  version: string;
  identifier?: string;
  text?: string;
}

/** Turns Vite's lists of the packages that it bundled into one text, and removes the lists. */
export function takeNotices(root: string, lists: string[]): string {
  const packages = lists.flatMap((list): BundledPackage[] => JSON.parse(readFileSync(list, "utf8")));
  for (const list of lists) rmSync(list);
  const notices = packages.map(({ name, version, identifier, text }) =>
    notice(`${name} ${version}${identifier ? ` (${identifier})` : ""}`, text ?? declaredLicence(root, name)),
  );
  return [...new Set(notices)].sort().join("");
}

export function notice(title: string, text: string): string {
  return `${title}\n${"=".repeat(title.length)}\n\n${text.trim()}\n\n\n`;
}

function declaredLicence(root: string, name: string): string {
  const { author, license, licenses } = JSON.parse(
    readFileSync(join(root, "node_modules", name, "package.json"), "utf8"),
  );
  return `The package holds no licence file. Its package.json says: ${JSON.stringify({ author, license, licenses })}`;
}
