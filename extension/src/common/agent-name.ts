import { CLI_CLIENT } from "#protocol/client-names.ts";

/** What the person is told that a client is called. */
export const agentName = (client: string): string =>
  client === CLI_CLIENT ? chrome.i18n.getMessage("cliAgent") : client;
