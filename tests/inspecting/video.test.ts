import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BufferSource, EncodedPacketSink, Input, WEBM } from "mediabunny";
import { folderWith } from "../harness/folder.ts";
import { openPopup, personIn } from "../harness/person.ts";
import { expect, failure, test, testAlone } from "../harness/test.ts";

const SECRET = "CANARY-p4ss";

/** Whatever must not be in a video is red. Large, so that any of it fills whole pixels of a thumbnail. */
const STYLE = "<style>html { background: lime } input, .secret { color: red; font: bold 70px sans-serif }</style>";

/** Plays a video in the browser, and gives the colours of its frames, without repeats. */
async function watch(browser, site, bytes) {
  const track = await new Input({ source: new BufferSource(bytes), formats: [WEBM] }).getPrimaryVideoTrack();
  const times = await Array.fromAsync(new EncodedPacketSink(track).packets(), ({ timestamp }) => timestamp);
  site.add("/video.webm", (_, response) => response.end(bytes));
  const tab = await browser.personOpens(site.add("/player", "<video></video>"));
  const frames = await tab.evaluate(`(async () => {
    const video = document.querySelector("video");
    const next = (type) => new Promise((done, fail) => Object.assign(video, { ["on" + type]: done, onerror: () => fail(video.error.message) }));
    video.src = URL.createObjectURL(await (await fetch("/video.webm")).blob());
    await next("loadeddata");
    const pen = new OffscreenCanvas(320, 200).getContext("2d", { willReadFrequently: true });
    const names = { "100": "red", "010": "green", "001": "blue", "110": "yellow", "011": "cyan" };
    const frames = [];
    for (const time of [${times}]) {
      video.currentTime = time + 0.0005;
      await next("seeked");
      pen.drawImage(video, 0, 0, 320, 200);
      const { data } = pen.getImageData(0, 0, 320, 200), seen = new Set();
      const level = (value) => (value > 200 ? 1 : value < 50 ? 0 : "-");
      for (let at = 0; at < data.length; at += 4) seen.add(names["" + level(data[at]) + level(data[at + 1]) + level(data[at + 2])]);
      frames.push([...seen].filter(Boolean).sort().join("+") || "grey");
    }
    return frames;
  })()`);
  await tab.close();
  return frames.filter((colours, index) => colours !== frames[index - 1]);
}

test("a flow that mocks an API error and fails leaves its report and a video, without the secret or the person's turn", async ({
  open,
  browser,
  site,
}) => {
  const page = await open(`${STYLE}<input id="code"><button>Pay</button><p class="secret"></p><script>
    const paint = (colour) => (document.documentElement.style.background = colour);
    onkeydown = ({ key }) => paint(key === "r" ? "red" : "yellow");
    document.querySelector("button").onclick = async () => {
      const { status } = await fetch("/api/pay");
      document.querySelector("p").innerHTML = code.value.slice(0, 3) + "<b>" + code.value.slice(3) + "</b>";
      if (status === 500) paint("blue");
    };
  </script>`);
  const person = await personIn(browser, page);
  const cwd = folderWith({
    "pay.yaml": `steps:
      - route_add: { pattern: /api/pay, status: 500 }
      - fill: { target: "#code", value_env: CODE }
      - wait_for: { target: "#resumed" }
      - click: button
      - wait_for: { target: p b }
      - assert: { target: p, text_equals: Paid, timeout_ms: 300 }`,
  });
  const flags = ["--session", page.id, "--junit", "report.xml", "--video", "run.webm", "--json"];
  const running = browser.cli(["flow", "run", "pay.yaml", ...flags], { cwd, env: { CODE: SECRET } });
  await expect.poll(() => person.evaluate("code.value"), { timeout: 10_000 }).toBe(SECRET);
  await expect.poll(person.overlayText).toContain("taking a video");
  await person.type("r");
  await expect.poll(person.overlayText).not.toContain("taking a video");
  await sleep(400);
  await person.type("y");
  await person.press("Hand back");
  await person.evaluate(`document.body.append(Object.assign(document.createElement("hr"), { id: "resumed" }))`);

  const { json, code } = await running;
  const video = join(cwd, "run.webm");
  expect({ code, ...json.data }).toMatchObject({ code: 4, failed_step: 6, video });
  const report = readFileSync(join(cwd, "report.xml"), "utf8");
  expect(report).toMatch(/<failure .*•••/);
  expect(report).toContain(`[[ATTACHMENT|${video}]]`);
  expect(report).not.toContain("CANARY");
  expect(site.requests).not.toContain("GET /api/pay");
  // Yellow is how the person left the page, which the agent may see.
  const shown = await watch(browser, site, readFileSync(video));
  expect(shown.filter((colours) => colours !== "yellow")).toEqual(["green", "grey", "blue"]);
});

test("follows the current tab across sites, and covers a secret field in a frame", async ({ open, browser, site }) => {
  const page = await open(STYLE);
  await page.videoStart();
  expect((await failure(page.videoStart())).hint).toContain("video stop");
  site.add("/card", `${STYLE}<style>html { background: cyan }</style><input autocomplete="cc-number" value="4242">`);
  const framed = `<body bgcolor="blue"><iframe style="margin: 150px" src="${site.otherOrigin}/card"></iframe>`;
  await page.tabCreate({ url: site.add("/framed", framed) });
  await page.resize(700, 500);
  const cwd = folderWith();
  const stop = (out) => browser.cli(["video", "stop", "--out", out, "--session", page.id], { cwd });
  expect((await stop("run.mp4")).stderr).toContain("end it in .webm");
  expect((await stop("run.webm")).stdout).toBe(`${join(cwd, "run.webm")}\n`);
  const shown = await watch(browser, site, readFileSync(join(cwd, "run.webm")));
  expect([shown[0], shown.at(-1)]).toEqual(["green", "blue+cyan"]);
  expect(shown.join()).not.toContain("red");
});

test("writes the video of a flow that fails between its own video steps", async ({ browser, site }) => {
  const steps = [
    { navigate: site.add("/shop", STYLE) },
    "video_start",
    { assert: { url_equals: "/", timeout_ms: 50 } },
    { video_stop: { out: "part.webm" } },
  ];
  const cwd = folderWith({ "flow.json": JSON.stringify({ steps }) });
  const run = (...flags) => browser.cli(["flow", "run", "flow.json", ...flags], { cwd });
  expect((await run("--video", "all.webm")).stderr).toContain("video steps of its own");
  expect((await run()).stderr).toContain(`video: ${join(cwd, "part.webm")}`);
  expect(existsSync(join(cwd, "part.webm"))).toBe(true);
});

testAlone(
  "covers a blocked site's frame, and goes on after a restart of the worker",
  async ({ open, browser, site }) => {
    site.add("/bank", '<body bgcolor="red">');
    const page = await open(`${STYLE}<iframe src="${site.otherOrigin}/bank"></iframe>`);
    await (await openPopup(browser)).setRule("localhost", "block");
    await page.videoStart();
    await browser.stopWorker();
    const paint = () => page.js("document.documentElement.style.background = 'blue'").catch(() => {});
    await expect.poll(paint, { timeout: 45_000 }).toBe("blue");
    const { data } = await page.videoStop();
    expect(await watch(browser, site, Buffer.from(data, "base64"))).toEqual(["green", "blue"]);
    expect(await browser.inWorker("chrome.offscreen.hasDocument()")).toBe(false);
    expect((await failure(page.videoStop())).message).toBe("this session has no video");
  },
);
