/** What the command line calls itself unless `TABREIN_AGENT` gives a name. The person is shown plainer words for it. */
export const CLI_CLIENT = "tabrein CLI";

/** Tabrein checking its own set-up, which is no sign that an agent can reach the browser. */
export const SETUP_CLIENT = "tabrein setup";
