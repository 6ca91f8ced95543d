import { readFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import plugin from "../../.claude-plugin/plugin.json" with { type: "json" };
import { builtFiles } from "../../native-host/src/setup/bundled-files.ts";
import project from "../../package.json" with { type: "json" };

const ENTRY = "server/index.cjs";

/** An MCP bundle (.mcpb), which a desktop client runs with its own Node. */
export function mcpBundle(dist: string): Uint8Array {
  const manifest = {
    manifest_version: "0.3",
    ...plugin,
    display_name: "Tabrein",
    long_description: `${plugin.description} It needs Tabrein's browser extension, which \`tabrein setup\` installs.`,
    icon: "server/extension/icons/128.png",
    server: {
      type: "node",
      entry_point: ENTRY,
      mcp_config: { command: "node", args: [`\${__dirname}/${ENTRY}`] },
    },
    tools_generated: true,
    compatibility: { runtimes: { node: project.engines.node } },
  };
  return zipSync({
    "manifest.json": Buffer.from(`${JSON.stringify(manifest, null, 2)}\n`),
    [ENTRY]: Buffer.from(
      'process.argv.splice(1, Infinity, require.resolve("./tabrein"), "mcp");\nrequire("./tabrein");\n',
    ),
    ...Object.fromEntries(builtFiles(dist).map((name) => [`server/${name}`, readFileSync(join(dist, name))])),
  });
}
