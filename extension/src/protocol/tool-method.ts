/** `tab create` is `tool.tab_create`, and `wait-for` is `tool.wait_for`. */
export function toolMethod(commandName: string): string {
  return `tool.${commandName.replace(/[ -]/g, "_")}`;
}
