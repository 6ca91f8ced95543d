/** Scripts that have worked, kept as `recipes/HOST/NAME.js` in the workspace. Comments at the top say what each needs. */
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Recipe } from "#protocol/commands/session.ts";
import { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import type { Params } from "#protocol/messages.ts";
import { siteOf } from "#protocol/site-rules.ts";
import { didYouMean } from "#protocol/suggest.ts";
import { clip, quote } from "#protocol/text.ts";
import { writeOutput } from "../client/output-files.ts";
import { readTextFile } from "../client/text-file.ts";
import { writablePath } from "../client/writable.ts";

const FOLDER = "recipes";
const MAX_ABOUT = 200;

/** Without dots, so that no tool takes the file for its configuration. */
export const isRecipeName = (name: string): boolean => /^[\p{L}\p{N}][\p{L}\p{N}_-]{0,63}$/u.test(name);

/** Windows has no colon in a name. */
const folderOf = (site: string): string => site.replaceAll(":", "_");
const siteOfFolder = (folder: string): string =>
  folder.replace(/^\[.*\]/, (host) => host.replaceAll("_", ":")).replace(/_(?=\d+$)/, ":");

function namesIn(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder)
    .filter((name) => !name.startsWith("."))
    .sort();
}

function recipesIn(workspace: string, folder: string): string[] {
  return namesIn(join(workspace, FOLDER, folder)).flatMap((file) =>
    file.endsWith(".js") && isRecipeName(file.slice(0, -3)) ? file.slice(0, -3) : [],
  );
}

function describe(name: string, code: string): Recipe {
  const header = /^(?:[ \t]*(?:\/\/.*)?\n)*/.exec(code)?.[0] ?? "";
  const line = (key: string): string | undefined =>
    new RegExp(`^[ \\t]*//[ \\t]*${key}:(.*)`, "im").exec(header)?.[1]?.trim();
  const list = (text: string = ""): string[] =>
    text
      .split(",")
      .map((each) => clip(each.trim(), 60))
      .filter(Boolean)
      .slice(0, 50);
  const input = line("input");
  return {
    name,
    about: clip(line("about") ?? "", MAX_ABOUT),
    vars: list(line("vars")),
    ...(input !== undefined && { input: list(input) }),
  };
}

function read(workspace: string, folder: string, name: string): Recipe & { code: string } {
  const code = readTextFile(join(workspace, FOLDER, folder, `${name}.js`), "recipe", LIMITS.scriptBytes);
  return { ...describe(name, code), code };
}

/** The result of `open`, with the recipes of the site that it has come to. A file that cannot be read does not fail it. */
export function withRecipesOfSite(result: Params, workspace: string): Params {
  const site = siteOf(String(result.url));
  const [folder, notes, recipes]: [string, string[], Recipe[]] = [folderOf(site ?? ""), [], []];
  const names = site ? recipesIn(workspace, folder) : [];
  for (const name of names.slice(0, LIMITS.listedRecipes))
    try {
      const { code: _, ...recipe } = read(workspace, folder, name);
      recipes.push(recipe);
    } catch (error) {
      notes.push(`the recipe ${name} is left out: ${TabreinError.from(error, "invalid_params").message}`);
    }
  if (names.length > LIMITS.listedRecipes)
    notes.push(`further recipes: ${clip(names.slice(LIMITS.listedRecipes).join(", "), 1000)}`);
  return {
    ...result,
    ...(recipes[0] && { recipes }),
    ...(notes[0] && { notes: [...((result.notes as string[]) ?? []), ...notes] }),
  };
}

/** That of the tab's site, or else the only one of this name. */
export function findRecipe(name: string, url: string, workspace: string): Recipe & { code: string; site: string } {
  const folders = namesIn(join(workspace, FOLDER));
  const having = folders.filter((folder) => recipesIn(workspace, folder).includes(name));
  const own = folderOf(siteOf(url) ?? "");
  // A recipe that begins with a path would run on whichever site the tab shows, and is refused there.
  const [folder, another] = having.includes(own) ? [own] : having;
  if (folder && !another) return { ...read(workspace, folder, name), site: siteOfFolder(folder) };
  if (folder)
    throw new TabreinError(
      "ambiguous_target",
      `several sites have a recipe ${quote(name)}`,
      `open one of them first: ${quote(having.map(siteOfFolder).join(", "), 300)}`,
    );
  const known = folders.flatMap((each) => recipesIn(workspace, each));
  throw new TabreinError(
    "not_found",
    `there is no recipe or file ${quote(name, 80)}`,
    `${didYouMean(name, known)}\`open\` lists a site's recipes, from ${quote(join(workspace, FOLDER))}; --code takes a script itself`,
  );
}

/** Throws for a name that cannot be saved, so that this is known before the script runs. */
export function checkRecipeName(name: string, workspace: string): void {
  if (!isRecipeName(name))
    throw new TabreinError(
      "invalid_params",
      `${quote(name, 80)} is no name for a recipe`,
      "use letters, digits and dashes, as in new-issue",
    );
  writablePath(join(FOLDER, "site", `${name}.js`), workspace);
}

/** Gives the file's path, and whether it has replaced an earlier one. */
export function saveRecipe(
  recipe: Recipe,
  code: string,
  site: string,
  workspace: string,
): { path: string; isNew: boolean } {
  const comment = (key: string, text: string): string => `// ${key}: ${text.replace(/[\s\p{Cc}]+/gu, " ").trim()}`;
  const header = [
    comment("About", recipe.about),
    recipe.vars.length > 0 && comment("Vars", recipe.vars.join(", ")),
    recipe.input && comment("Input", recipe.input.join(", ")),
  ];
  const path = writablePath(join(FOLDER, folderOf(site), `${recipe.name}.js`), workspace);
  const isNew = !existsSync(path);
  const body = code.replace(/^(?:\/\/ (?:About|Vars|Input):.*\n)+/, "").trimEnd();
  return { path: writeOutput(path, `${[...header.filter(Boolean), body].join("\n")}\n`), isNew };
}
