import { expect, test } from "../harness/test.ts";

/** Has the page decode a picture, and gives its size and the colour at some of its points. */
const inspect = (page, { data }, ...points) =>
  page.js(`(async () => {
    const bitmap = await createImageBitmap(await (await fetch("data:image/png;base64,${data}")).blob());
    const pen = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
    pen.drawImage(bitmap, 0, 0);
    return [bitmap.width, bitmap.height, ...${JSON.stringify(points)}.map(([x, y]) => pen.getImageData(x, y, 1, 1).data.slice(0, 3).join())];
  })()`);

const PAGE = `<body style="margin:0"><div style="height:20000px;background:#f00"></div><div id="end" style="width:300px;height:200px;background:#00f"></div><div style="height:200px;background:#0f0"></div>`;

test("takes a background tab again and again without hanging", async ({ open }) => {
  const page = await open(PAGE);
  for (let shot = 0; shot < 10; shot++) {
    await page.js(`document.querySelector("div").style.background = "rgb(${shot},0,0)"`);
    const picture = await page.screenshot();
    expect(await inspect(page, picture, [5, 5])).toEqual([picture.width, picture.height, `${shot},0,0`]);
  }
});

test("stays within the size limit at a pixel ratio of 2, and states the scale", async ({ open }) => {
  const page = await open(PAGE);
  expect(await page.resize(1000, 500, { device_scale_factor: 2 })).toMatchObject({ device_scale_factor: 2 });
  expect(await page.js("[innerWidth, innerHeight]")).toEqual([1000, 500]);
  const picture = await page.screenshot();
  expect([picture.scale, await inspect(page, picture)]).toEqual([1.568, [1568, 784]]);
  expect(await inspect(page, await page.screenshot("#end"), [1, 1], [598, 398])).toEqual([
    600,
    400,
    "0,0,255",
    "0,0,255",
  ]);
});

test("takes a very long page whole, within the limit, also right after another picture and a navigation", async ({
  open,
}) => {
  const page = await open(PAGE);
  await page.resize(1000, 700, { device_scale_factor: 2 });
  await page.screenshot("#end");
  await page.navigate(`${page.url}?again`);
  const picture = await page.screenshot({ full_page: true });
  expect(await inspect(page, picture, [5, 5], [5, 1545], [5, 1562])).toEqual([
    picture.width,
    1568,
    "255,0,0",
    "0,0,255",
    "0,255,0",
  ]);
  expect(picture.notes).toEqual([expect.stringContaining("too long")]);
});

test("draws the refs on the picture, and not in the page", async ({ open, site }) => {
  const page = await open(
    `<body style="margin:0"><button style="margin:100px">Go</button><script>new MutationObserver(() => document.readyState === "complete" && record("touched")).observe(document.body, { subtree: true, childList: true })</script>`,
  );
  expect((await inspect(page, await page.screenshot({ annotate: true }), [101, 87]))[2]).toBe("214,0,110");
  expect((await inspect(page, await page.screenshot(), [101, 87]))[2]).toBe("255,255,255");
  expect(site.records).toEqual([]);
});

test("has what a page shows only on scroll, and all of a part that scrolls, or says what it lacks", async ({
  open,
  site,
}) => {
  const whole = { full_page: true, max_side: 4000 };
  const page = await open(`<body style="margin:0"><div style="height:2000px"></div>
    <div id=late style="height:300px;background:#00f;opacity:0"></div><script>
    new IntersectionObserver(([{ isIntersecting }]) => { if (isIntersecting) late.style.opacity = 1; }).observe(late)</script>`);
  expect((await inspect(page, await page.screenshot(whole), [5, 2200]))[2]).toBe("0,0,255");
  expect(await page.js("scrollY")).toBe(0);

  await page.navigate(
    site.add(
      "/app",
      `<body style="margin:0;height:100vh;display:flex"><nav style="width:250px;overflow:auto"><div style="height:3000px"></div></nav>
      <main id=main style="flex:1;overflow:auto"><div style="position:sticky;top:0;height:50px;background:#f00"></div>
      <div style="height:1400px;background:#0f0"></div><div style="height:50px;background:#00f"></div></main><script>main.scrollTop = 100</script>`,
    ),
  );
  const picture = await page.screenshot(whole);
  const column = Array.from({ length: 30 }, (_, index) => [400, index * 50 + 25]);
  const [, height, ...colours] = await inspect(page, picture, ...column);
  expect(height).toBe(1500);
  expect(colours).toEqual(["255,0,0", ...Array(28).fill("0,255,0"), "0,0,255"]);
  expect(picture.notes).toEqual([expect.stringMatching(/in view of @e\d+ navigation/)]);
  expect(await page.js("main.scrollTop")).toBe(100);
});
