import { HOST_NAME } from "../extension/src/protocol/link.ts";

export const HOST_MANIFEST_FILE = `${HOST_NAME}.json`;

/** The file that tells a browser which program to launch for the extension. `path` must be absolute. */
export function hostManifest(path: string, extensionIds: string[]): string {
  const manifest = {
    name: HOST_NAME,
    description: "Tabrein: connects AI agents to this browser",
    path,
    type: "stdio",
    allowed_origins: extensionIds.map((id) => `chrome-extension://${id}/`),
  };
  return `${JSON.stringify(manifest, null, 2)}\n`;
}
