import { expect, test } from "vitest";
import { readSite, ruleFor } from "./site-rules.ts";

test.for([
  [" Example.COM ", "example.com"],
  ["*.example.com", "example.com"],
  ["https://www.example.com/inbox?a=b#c", "www.example.com"],
  ["example.com.", "example.com"],
  ["example.com:80", "example.com:80"],
  ["https://example.com:443/", "example.com:443"],
  ["localhost", "localhost"],
  ["nas:5000", "nas:5000"],
  ["http://intranet", "intranet"],
  ["*.gov", "gov"],
  ["[::1]:3000", "[::1]:3000"],
  ["192.168.0.1", "192.168.0.1"],
  ["bücher.example", "xn--bcher-kva.example"],
  ["ｅｘａｍｐｌｅ。com：８０８０", "example.com:8080"],
])("reads %s as %s", ([typed, site]) => expect(readSite(typed)).toEqual({ site }));

test.for([
  ["facebook", "word"],
  ["3000", "number"],
  [":3000", "number"],
  ["10.1", "invalid"],
  ["ann@example.com", "invalid"],
  ["a.com,b.com", "invalid"],
  ["ex*.com", "invalid"],
  ["example.com:99999", "invalid"],
  ["ftp://example.com", "invalid"],
  ["", "invalid"],
])("refuses %s", ([typed, problem]) => expect(readSite(typed)).toEqual({ problem }));

test.for([
  ["http://a.com/", "read"],
  ["https://a.com/", "confirm"],
  ["https://www.a.com./", "confirm"],
  ["wss://mail.a.com/", "act"],
  ["https://a.com:8443/", "act"],
  ["https://nota.com/", undefined],
  ["https://www.bank.com/", "block"],
  ["https://www.docs.com/", "act"],
  ["https://mail.docs.com/", undefined],
  ["https://docs.com:8080/", undefined],
])("gives %s the level %s", ([url, level]) => {
  const rules = [
    { site: "a.com", level: "act", isWide: true },
    { site: "a.com:80", level: "read" },
    { site: "a.com", level: "confirm" },
    { site: "www.bank.com", level: "act" },
    { site: "bank.com", level: "block", isWide: true },
    { site: "docs.com", level: "act" },
  ];
  expect(ruleFor(rules, url)?.level).toBe(level);
});
