// A browser passes the calling extension's origin as the first argument of a native-messaging host.
import { runCli } from "./cli/program.ts";

if (process.argv[2]?.startsWith("chrome-extension://")) void import("./relay/host.ts").then(({ runHost }) => runHost());
else void runCli(process.argv.slice(2));
