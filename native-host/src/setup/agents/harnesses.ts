import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { settingsFolder } from "../settings-folder.ts";

export interface McpConfiguration {
  file: string;
  format: "json" | "toml" | "yaml";
  /** The keys that lead to the table of servers. */
  at: string[];
  /** Fields that this harness wants in every entry. */
  extra?: Record<string, string | string[]>;
  /** It has the arguments in `command`, and calls `env` `environment`. */
  isOneCommand?: boolean;
  /** What `tabrein mcp` needs in this harness. */
  flags?: string[];
}

export interface Harness {
  id: string;
  name: string;
  /** One of its folders is there. */
  detected: boolean;
  /** Without one, it takes skills only through its own screens. */
  skills?: string;
  mcp: McpConfiguration;
}

/** Where each agent harness looks for skills and MCP servers, by its documentation. */
export function harnesses(): Harness[] {
  const home = (...path: string[]): string => join(homedir(), ...path);
  const json = (file: string, at: string[] = ["mcpServers"]): McpConfiguration => ({ file, format: "json", at });
  const harness = (id: string, name: string, folder: string, mcp: McpConfiguration, skills?: string): Harness => ({
    id,
    name,
    detected: existsSync(folder),
    skills: skills ?? join(folder, "skills"),
    mcp,
  });
  const { CLAUDE_CONFIG_DIR, CODEX_HOME, COPILOT_HOME, HERMES_HOME, LOCALAPPDATA, PI_CODING_AGENT_DIR } = process.env;
  const appData = process.platform === "win32" ? process.env.APPDATA : undefined;
  const desktop = join(appData ?? settingsFolder(process.platform), "Claude");
  // It keeps to the XDG convention everywhere.
  const opencode = join(settingsFolder("linux"), "opencode");
  const opencodeFile = ["opencode.jsonc", "opencode.json"].map((name) => join(opencode, name)).find(existsSync);
  const claude = resolve(CLAUDE_CONFIG_DIR || home(".claude"));
  const codex = resolve(CODEX_HOME || home(".codex"));
  const copilot = resolve(COPILOT_HOME || home(".copilot"));
  const pi = resolve(PI_CODING_AGENT_DIR || home(".pi", "agent"));
  const hermes = resolve(
    HERMES_HOME ||
      (process.platform === "win32" ? join(LOCALAPPDATA || home("AppData", "Local"), "hermes") : home(".hermes")),
  );
  const antigravity = home(".gemini", "config");
  // CodeBuddy reads only the first that exists, so a new `.mcp.json` would hide the servers in `mcp.json`.
  const codebuddy = [".mcp.json", "mcp.json"].map((name) => home(".codebuddy", name)).find(existsSync);
  return [
    harness("claude-code", "Claude Code", claude, json(join(CLAUDE_CONFIG_DIR ? claude : home(), ".claude.json"))),
    {
      ...harness("claude-desktop", "Claude Desktop", desktop, json(join(desktop, "claude_desktop_config.json"))),
      skills: undefined,
    },
    harness("cursor", "Cursor", home(".cursor"), {
      ...json(home(".cursor", "mcp.json")),
      // Cursor starts these servers in the home folder, and not in the project.
      // biome-ignore lint/suspicious/noTemplateCurlyInString: Cursor fills it in
      flags: ["--cwd", "${workspaceFolder}"],
    }),
    harness(
      "codex",
      "Codex",
      codex,
      { file: join(codex, "config.toml"), format: "toml", at: ["mcp_servers"] },
      home(".agents", "skills"),
    ),
    harness("opencode", "opencode", opencode, {
      ...json(opencodeFile ?? join(opencode, "opencode.json"), ["mcp"]),
      extra: { type: "local" },
      isOneCommand: true,
    }),
    harness("openclaw", "OpenClaw", home(".openclaw"), json(home(".openclaw", "openclaw.json"), ["mcp", "servers"])),
    harness("codebuddy", "CodeBuddy", home(".codebuddy"), json(codebuddy ?? home(".codebuddy", ".mcp.json"))),
    harness("workbuddy", "WorkBuddy", home(".workbuddy"), json(home(".workbuddy", "mcp.json"))),
    harness("pi", "Pi", pi, json(join(pi, "mcp.json"))),
    harness("hermes", "Hermes", hermes, { file: join(hermes, "config.yaml"), format: "yaml", at: ["mcp_servers"] }),
    harness("copilot", "GitHub Copilot", copilot, {
      ...json(join(copilot, "mcp-config.json")),
      extra: { type: "stdio", tools: ["*"] },
    }),
    harness("gemini", "Gemini CLI", home(".gemini"), json(home(".gemini", "settings.json"))),
    harness("antigravity", "Antigravity", antigravity, json(join(antigravity, "mcp_config.json"))),
  ];
}
