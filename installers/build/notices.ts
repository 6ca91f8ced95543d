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
    notice(
      `${name} ${version}${identifier ? ` (${identifier})` : ""}`,
      sourceAddress(root, name, identifier) + (text ?? declaredLicence(root, name)),
    ),
  );
  return [...new Set(notices)].sort().join("");
}

export function notice(title: string, text: string): string {
  return `${title}\n${"=".repeat(title.length)}\n\n${text.trim()}\n\n\n`;
}

const packageOf = (root: string, name: string): { repository: { url?: string }; [field: string]: unknown } =>
  JSON.parse(readFileSync(join(root, "node_modules", name, "package.json"), "utf8"));

/** The MPL asks that whoever gets the built code is told where its source is. */
function sourceAddress(root: string, name: string, licence: string = ""): string {
  if (!licence.includes("MPL")) return "";
  const { repository } = packageOf(root, name);
  return `Its source, which is used unchanged, is at ${repository.url ?? repository}\n\n`;
}

function declaredLicence(root: string, name: string): string {
  const { author, license, licenses } = packageOf(root, name);
  return `The package holds no licence file. Its package.json says: ${JSON.stringify({ author, license, licenses })}`;
}
