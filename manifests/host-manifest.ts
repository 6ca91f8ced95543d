import { isRecord } from "#protocol/messages.ts";
import { HOST_NAME } from "#protocol/native-messages.ts";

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

/**
 * Parses a manifest that anyone may have edited, so its fields are not validated. Throws if it is not a JSON object.
 */
export function parseHostManifest(bytes: Uint8Array): Record<string, unknown> {
  const manifest: unknown = JSON.parse(new TextDecoder().decode(bytes));
  if (!isRecord(manifest)) throw new Error("it is not a JSON object");
  return manifest;
}
