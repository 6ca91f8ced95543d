import { expect, failure, testInPage as test } from "../harness/test.ts";

const lines = (count) => Array.from({ length: count }, (_, at) => `<p>Line ${at + 1}</p>`).join("");

/** A list that only a wheel moves, and that draws only the rows in view. */
const WHEEL_LIST = `<div id="list" style="height: 200px; width: 300px; overflow: hidden"></div>${lines(100)}<script>
  window.first = 0;
  const draw = () => {
    list.innerHTML = Array.from({ length: 10 }, (_, at) => "<div style='height: 20px'>Row " + (first + at) + "</div>").join("");
  };
  list.addEventListener("wheel", (event) => {
    event.preventDefault();
    if (event.isTrusted) first = Math.max(0, Math.min(50, first + Math.round(event.deltaY / 20)));
    draw();
  });
  draw();
</script>`;

test("turns a real wheel where the page scrolls by script, and says how far it moved", async ({ open }) => {
  const page = await open(WHEEL_LIST);
  const { moved, at_end } = await page.scroll("#list", { direction: "down" });
  expect([moved, at_end]).toEqual([(await page.js("first")) * 20, false]);
  expect(moved).toBeGreaterThan(100);
  await page.scroll("#list", { until: "Row 41" });
  expect(await page.js("list.innerText")).toContain("Row 41");
  expect((await failure(page.scroll("#list", { until: "Row 99" }))).data.at_end).toBe(true);
  expect(await page.js("[first, scrollY]")).toEqual([50, 0]);
});

test("moves a dialog's content, and never the page behind it", async ({ open }) => {
  const dialog = (content) =>
    `${lines(200)}<dialog id="box" style="max-height: 300px">${content}</dialog><script>box.showModal()</script>`;
  const long = await open(dialog(lines(60)));
  const { moved } = await long.scroll();
  expect(await long.js("[box.scrollTop > 0, Math.round(box.scrollTop), scrollY]")).toEqual([true, moved, 0]);
  const short = await open(dialog("Sure?"));
  expect((await short.scroll()).moved).toBe(0);
  expect(await short.js("scrollY")).toBe(0);
});

test("knows the ends of a right-to-left area and of a chat that grows upwards", async ({ open }) => {
  const page =
    await open(`<div id="wide" dir="rtl" style="width: 300px; overflow: auto"><p style="width: 1000px">א</p></div>
    <div id="chat" style="height: 200px; overflow: auto; display: flex; flex-direction: column-reverse">${lines(40)}</div>`);
  expect(await page.scroll("#wide", { direction: "right" })).toMatchObject({ moved: 0, at_end: true });
  expect(await page.scroll("#wide", { dx: -100 })).toMatchObject({ moved: 100, at_end: false });
  expect(await page.scroll("#wide", { dx: -5000 })).toMatchObject({ moved: 600, at_end: true });
  expect(await page.scroll("#chat", { dy: -150 })).toMatchObject({ moved: 150, at_end: false });
  expect(await page.js("[wide.scrollLeft, chat.scrollTop]")).toEqual([-700, -150]);
});

test("is not at the end of a feed that loads more there", async ({ open, site }) => {
  site.add("/more", (_, response) => setTimeout(() => response.end(lines(60)), 300));
  const page = await open(`${lines(60)}<script>
    let pages = 1;
    onscroll = async () => {
      if (scrollY + innerHeight < document.body.offsetHeight || pages++ > 1) return;
      document.body.insertAdjacentHTML("beforeend", await (await fetch("/more")).text());
    };
  </script>`);
  expect((await page.scroll({ direction: "bottom" })).at_end).toBe(false);
  expect((await page.scroll({ direction: "bottom" })).at_end).toBe(true);
});

test.for(["origin", "otherOrigin"])("scrolls in a frame of the site's %s", async (origin, { open, site }) => {
  site.add("/long", `${lines(200)}<script>onscroll = () => record(scrollY)</script>`);
  site.add("/wheel", `${WHEEL_LIST}<script>list.addEventListener("wheel", () => record(first * 20))</script>`);
  const framed = (path) => open(`<iframe src="${site[origin]}${path}" style="width: 90vw; height: 90vh"></iframe>`);
  const long = await framed("/long");
  await long.waitFor({ text: "Line 200" });
  expect(await long.scroll({ dy: 250 })).toMatchObject({ moved: 250, at_end: false });
  await expect.poll(() => site.records).toEqual([250]);
  const wheel = await framed("/wheel");
  const { moved } = await wheel.scroll({ text: "Row 3" }, { direction: "down" });
  expect([moved > 0, moved]).toEqual([true, site.records.at(-1)]);
});
