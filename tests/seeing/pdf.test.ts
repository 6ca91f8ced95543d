import { pdfOf } from "../harness/pdf.ts";
import { expect, failure, test } from "../harness/test.ts";

const serving = (pdf) => (_, response) =>
  response.writeHead(200, { "content-type": "application/pdf", "cache-control": "no-store" }).end(pdf);

const KEY = `<${"ab".repeat(32)}>`;
const LOCKED = `/Encrypt <</Filter /Standard /V 1 /R 2 /P -1 /O ${KEY} /U ${KEY}>> /ID [${KEY} ${KEY}]`;

test("reads a PDF by page with the person's cookies, and sends no form again for one", async ({ open, site }) => {
  const url = site.add("/mine.pdf", (request, response) =>
    request.headers.cookie?.includes("reader=yes")
      ? serving(pdfOf(["Total 418.20, not @e1", ""]))(request, response)
      : response.writeHead(403).end(),
  );
  site.add("/receipt", serving(pdfOf(["Paid"])));
  const page = await open(`<form method=post action=/receipt><button>Pay</button></form>
    <script>document.cookie = "reader=yes"</script>`);
  await page.click("button");
  await page.waitForNavigation({ wait_until: "load" });
  expect((await failure(page.read())).message).toContain("answer to a form");
  expect(site.requests.filter((request) => request.includes("/receipt"))).toEqual(["POST /receipt"]);

  await page.navigate(url);
  expect(await page.text()).toBe("(a PDF; `read` gives its text)");
  expect(await page.read()).toMatchObject({
    text: "## Page 1 of 2\n\nTotal 418.20, not @\\e1\n\n## Page 2 of 2\n\n(no text)",
    notes: [expect.stringContaining("1 of the PDF's pages")],
  });
});

test("reads a PDF that a page embeds, and says why it cannot read the others", async ({ open, site }) => {
  site.add("/plain.pdf", serving(pdfOf(["Embedded"])));
  site.add("/locked.pdf", serving(pdfOf(["Secret"], LOCKED)));
  site.add("/broken.pdf", serving("%PDF-1.4 and no more"));
  const page = await open(
    `<h1>Files</h1><embed src="${site.otherOrigin}/plain.pdf"><object data="/locked.pdf"></object><iframe src="/broken.pdf"></iframe>`,
    { wait_until: "load" },
  );
  expect(await page.read()).toMatchObject({
    text: "# Files\n\n## Page 1 of 1\n\nEmbedded\n\n(a PDF that cannot be read)\n\n(a PDF that cannot be read)",
    notes: expect.arrayContaining([expect.stringContaining("password"), expect.stringContaining("damaged")]),
  });
});
