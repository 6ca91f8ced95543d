import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

export interface McpConfiguration {
  file: string;
  format: "json" | "toml" | "yaml";
  /** The keys that lead to the table of servers. */
  at: string[];
  /** Fields that this harness wants in every entry. */
  extra?: Record<string, string>;
}

export interface Harness {
  id: string;
  name: string;
  /** One of its folders is there. */
  detected: boolean;
  skills: string;
  mcp?: McpConfiguration;
}

/** Where each agent harness looks for skills and MCP servers, by its documentation. */
export function harnesses(): Harness[] {
  const home = (...path: string[]): string => join(homedir(), ...path);
  const json = (file: string, at: string[] = ["mcpServers"]): McpConfiguration => ({ file, format: "json", at });
  const harness = (id: string, name: string, folder: string, mcp?: McpConfiguration, skills?: string): Harness => ({
    id,
    name,
    detected: existsSync(folder),
    skills: skills ?? join(folder, "skills"),
    mcp,
  });
  const hermes = resolve(process.env.HERMES_HOME || home(".hermes"));
  // CodeBuddy reads only the first that exists, so a new `.mcp.json` would hide the servers in `mcp.json`.
  const codebuddy = [".mcp.json", "mcp.json"].map((name) => home(".codebuddy", name)).find(existsSync);
  return [
    harness("claude-code", "Claude Code", home(".claude"), json(home(".claude.json"))),
    harness("cursor", "Cursor", home(".cursor"), json(home(".cursor", "mcp.json"))),
    harness(
      "codex",
      "Codex",
      home(".codex"),
      { file: home(".codex", "config.toml"), format: "toml", at: ["mcp_servers"] },
      home(".agents", "skills"),
    ),
    harness("openclaw", "OpenClaw", home(".openclaw"), json(home(".openclaw", "openclaw.json"), ["mcp", "servers"])),
    harness("codebuddy", "CodeBuddy", home(".codebuddy"), json(codebuddy ?? home(".codebuddy", ".mcp.json"))),
    harness("workbuddy", "WorkBuddy", home(".workbuddy"), json(home(".workbuddy", "mcp.json"))),
    harness("pi", "Pi", home(".pi", "agent")),
    harness("hermes", "Hermes", hermes, { file: join(hermes, "config.yaml"), format: "yaml", at: ["mcp_servers"] }),
    harness("copilot", "VS Code Copilot", home(".copilot"), {
      ...json(resolve(".vscode", "mcp.json"), ["servers"]),
      extra: { type: "stdio" },
    }),
    harness("gemini", "Gemini CLI", home(".gemini"), json(home(".gemini", "settings.json"))),
  ];
}
