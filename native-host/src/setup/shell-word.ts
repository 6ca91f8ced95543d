/** Text as one word of a POSIX shell's command line. */
export function shellWord(text: string): string {
  return /^[\w/.:@%+,-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** A command line as this platform's shell takes it. On Windows that is PowerShell. */
export function commandLine(words: string[]): string {
  if (process.platform !== "win32") return words.map(shellWord).join(" ");
  return `& ${words.map(powerShellWord).join(" ")}`;
}

/** PowerShell also takes curly quotes for quotes. */
export function powerShellWord(text: string): string {
  return `'${text.replace(/['\u2018-\u201b]/g, "$&$&")}'`;
}
