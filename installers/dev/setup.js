// `npm run setup`. The PATH of an npm script leads to the checkout's Node, and what is installed must outlive that.
import { spawnSync } from "node:child_process";

const words = ["dist/tabrein", "setup", ...process.argv.slice(2)];
process.exitCode = spawnSync(process.env.npm_node_execpath, words, { stdio: "inherit" }).status ?? 1;
