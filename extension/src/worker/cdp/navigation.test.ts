import { EventEmitter } from "node:events";
import { expect, test } from "vitest";
import { Navigation } from "./navigation.ts";

test("counts a document once when the browser tells of it only after the next navigation has begun", () => {
  const cdp = Object.assign(new EventEmitter(), { isAttached: true, whenDetached() {} });
  const state = { targetId: "main", url: "http://site/form", version: 0 };
  const navigation = new Navigation(cdp, state);
  const arrive = (url) => cdp.emit("Page.frameNavigated", { frame: { id: "main", url, loaderId: url } });
  arrive("http://site/posted");
  navigation.onBrowserStep({ step: "start", url: "http://site/next" });
  navigation.onBrowserStep({ step: "commit", url: "http://site/posted", documentId: "a" });
  expect(navigation.arrivals).toBe(1);
  arrive("http://site/next");
  navigation.onBrowserStep({ step: "commit", url: "http://site/next", documentId: "b" });
  expect([navigation.arrivals, state.url]).toEqual([2, "http://site/next"]);
});
