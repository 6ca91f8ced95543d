/** `tab create` is `tabCreate`, and `wait-for` is `waitFor`. */
export function methodName(commandName: string): string {
  return commandName.replace(/[ -](\w)/g, (_, letter: string) => letter.toUpperCase());
}
