export const tabsOf = async (browser) => (await browser.devtools.targets()).filter(({ type }) => type === "page");

/** What sessions have left behind in the browser, which had the tabs `before`. */
export async function leftovers(browser, client, before) {
  const tabs = await tabsOf(browser);
  const isNew = (tab) => !before.some(({ targetId }) => targetId === tab.targetId);
  return [
    ...(await client.call("session.list")).map(({ session_id: id }) => `session ${id}`),
    ...tabs.filter(isNew).map((tab) => `tab ${tab.url}`),
    ...tabs.filter(({ attached }) => attached).map((tab) => `debugger on ${tab.url}`),
    ...(await browser.inWorker("chrome.tabGroups.query({})")).map(({ title }) => `group ${title}`),
  ];
}
