/** A command's name as a flow's step and an MCP tool have it: `tab_create`, `wait_for`. */
export function snakeCase(commandName: string): string {
  return commandName.replace(/[ -]/g, "_");
}

/** `tab create` is `tool.tab_create`. */
export function toolMethod(commandName: string): string {
  return `tool.${snakeCase(commandName)}`;
}
