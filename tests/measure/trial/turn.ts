import { readFileSync } from "node:fs";

function readProcess(pid: number) {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  const nameEnd = stat.lastIndexOf(")");
  const fields = stat.slice(nameEnd + 2).split(" ");
  return {
    name: stat.slice(stat.indexOf("(") + 1, nameEnd),
    parent: Number(fields[1]),
    group: Number(fields[2]),
    session: Number(fields[3]),
    started: fields[19],
  };
}

/**
 * Names the shell command that a process is part of. An agent's harness gives each command a process group, which its
 * pipes, loops and subshells share.
 */
export function turnOf(pid: number): string {
  const { group } = readProcess(pid);
  try {
    const leader = readProcess(group);
    // `timeout` moves to a group of its own.
    if (leader.name === "timeout" && leader.session !== group) return turnOf(leader.parent);
    // Process ids are used again.
    return `${group}-${leader.started}`;
  } catch {
    // The shell has ended, and left this process in the background.
    return String(group);
  }
}
