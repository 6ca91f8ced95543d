import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { promisify } from "node:util";
import { startBrowser, until } from "./browser.ts";

/** A browser with windows, on a display of its own with a window manager. `xdotool` is the person's hands. */
export async function startOnDesktop(options = {}) {
  const server = spawn("Xvfb", ["-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const display = `:${String(await once(server.stdout, "data")).trim()}`;
  const env = { ...process.env, DISPLAY: display, WAYLAND_DISPLAY: "" };
  const programs = [server];
  const run = (program, ...args) => programs.unshift(spawn(program, args, { env, stdio: "ignore" }));
  const xdotool = async (...args) => (await promisify(execFile)("xdotool", args.map(String), { env })).stdout.trim();
  run("openbox");
  await until(() => xdotool("get_num_desktops").catch(() => ""), "the window manager");
  const browser = await startBrowser({
    ...options,
    display,
    args: ["--window-position=0,0", "--ozone-platform=x11", "--test-type", ...(options.args ?? [])],
  });
  return {
    ...browser,
    display,
    run,
    xdotool,
    focusedTitle: () => xdotool("getactivewindow", "getwindowname").catch(() => ""),
    /** Clicks a point of a page that is in front. */
    async clickInPage(tab, { x, y }) {
      const [left, top] = await tab.evaluate(
        "[screenX + (outerWidth - innerWidth) / 2, screenY + outerHeight - innerHeight - (outerWidth - innerWidth) / 2]",
      );
      await xdotool("mousemove", Math.round(left + x), Math.round(top + y), "click", 1);
    },
    async close() {
      await browser.close();
      for (const program of programs) program.kill();
    },
  };
}
