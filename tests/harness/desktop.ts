import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { promisify } from "node:util";
import { startBrowser, until } from "./browser.ts";
import { onOurPage } from "./person.ts";

const PAGE_CORNER =
  "[screenX + (outerWidth - innerWidth) / 2, screenY + outerHeight - innerHeight - (outerWidth - innerWidth) / 2]";

/** The browser drops clicks and keys for a page that is not on the screen yet, which may be long after it has loaded. */
export const untilPainted = (tab) =>
  until(() => tab.evaluate("performance.getEntriesByName('first-contentful-paint').length"), "the page to be painted");

/** A browser with windows, on a display of its own with a window manager. `xdotool` is the person's hands. */
export async function startOnDesktop(options = {}) {
  // Without -noreset, the server starts over when an xdotool leaves as its last client, and drops one that is connecting.
  const server = spawn("Xvfb", ["-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp", "-noreset"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const display = `:${String(await once(server.stdout, "data")).trim()}`;
  const env = { ...process.env, DISPLAY: display, WAYLAND_DISPLAY: "" };
  const programs = [server];
  const run = (program, ...args) => programs.unshift(spawn(program, args, { env, stdio: "ignore" }));
  const xdotool = async (...args) => (await promisify(execFile)("xdotool", args.map(String), { env })).stdout.trim();
  const focusedTitle = () => xdotool("getactivewindow", "getwindowname").catch(() => "");
  run("openbox");
  await until(() => xdotool("get_num_desktops").catch(() => ""), "the window manager");
  const browser = await startBrowser({
    ...options,
    display,
    args: ["--window-position=0,0", "--ozone-platform=x11", "--test-type", ...(options.args ?? [])],
  });
  const pageOf = async (name) => (await browser.devtools.targets()).find(({ url }) => url.includes(`/ui/${name}/`));
  const toolbarPopup = () => pageOf("popup");

  /**
   * Clicks a point of a page that is in front. A page learns late of its place on the screen and of the debugging banner,
   * so this aims until the page has the pointer at the point. A point that may move meanwhile is given as a function.
   */
  async function clickInPage(tab, where) {
    await untilPainted(tab);
    await tab.evaluate(`window.lastMove = undefined; addEventListener("mousemove", (move) => (lastMove = move), true)`);
    await until(async () => {
      const point = typeof where === "function" ? await where() : where;
      if (!point) return false;
      const [left, top] = await tab.evaluate(PAGE_CORNER);
      const [x, y] = [left + point.x, top + point.y].map((each) => Math.max(0, Math.round(each)));
      // In two steps, since the pointer may be there already.
      await xdotool("mousemove", x + 1, y, "mousemove", x, y);
      return tab.evaluate(`lastMove && [lastMove.screenX - ${x}, lastMove.screenY - ${y},
        lastMove.clientX - ${point.x}, lastMove.clientY - ${point.y}].every((off) => Math.abs(off) <= 2)`);
    }, "the pointer to reach its point");
    await xdotool("click", 1);
  }

  const { targetId: welcome } = await until(() => pageOf("welcome"), "the first-run page");
  await browser.devtools.send("Target.closeTarget", { targetId: welcome });
  return {
    ...browser,
    display,
    run,
    xdotool,
    focusedTitle,
    /** Goes to the window whose title matches. */
    enter: (title) => xdotool("search", "--sync", "--name", title, "windowactivate", "--sync"),
    /** Starts another application, which takes the keyboard. */
    async startEditor(title) {
      run("xterm", "-T", title, "-e", "cat");
      await until(async () => (await focusedTitle()) === title, "the other application");
    },
    /** Opens the real popup of the toolbar, in the window that has the focus. */
    async openToolbarPopup() {
      await browser.inWorker("chrome.action.openPopup()");
      const { targetId } = await until(toolbarPopup, "the popup");
      const popup = onOurPage(await browser.devtools.attach(targetId));
      // It opens small, and learns its place on the screen only after it has grown.
      const middleOf = (label) => `[...document.querySelectorAll("button,summary")]
        .filter((control) => control.textContent === ${JSON.stringify(label)})
        .map((control) => control.getBoundingClientRect())
        .filter(({ bottom }) => bottom <= innerHeight && innerHeight === outerHeight)
        .map(({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 }))[0]`;
      return { ...popup, press: (label) => clickInPage(popup, () => popup.evaluate(middleOf(label))) };
    },
    async closeToolbarPopup() {
      const open = await toolbarPopup();
      if (open) await untilPainted(await browser.devtools.attach(open.targetId));
      await xdotool("key", "Escape");
      await until(async () => !(await toolbarPopup()), "the popup to close");
    },
    clickInPage,
    /** The page is offered Ctrl+L first, and gets the keys that follow until it has declined. A click has no such detour. */
    inAddressBar: (...input) => xdotool("mousemove", 600, 63, "click", 1, ...input),
    async close() {
      await browser.close();
      for (const program of programs) program.kill();
    },
  };
}
