/** The flags that every command takes, anywhere on the line. */
export const GLOBAL_FLAGS: Record<string, string> = {
  "--json": "Print the result or the error as JSON, on stdout.",
  "-q, --quiet":
    "Print only errors and what the page announces or asks. The next reply shows what has changed meanwhile.",
  "-v, --verbose": "Also print an error's code and data.",
  "--timing": "Add how long each phase took, in microseconds.",
  "--run-id <id>": "Tag the request in the operation log.",
  "--browser <name>": "The browser to use, by name or id.",
};
