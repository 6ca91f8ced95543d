import { expect, test } from "vitest";
import { judgeRequest } from "./judge-request.ts";
import { readRequest } from "./request-content.ts";
import { NO_GRANTS } from "./session-limits.ts";

const read = (url, body, headers = {}) =>
  readRequest({
    url,
    method: "POST",
    header: (name) => headers[name],
    body: [body].flat().map((part) => part && new TextEncoder().encode(part)),
  });

const FORM = { "content-type": "application/x-www-form-urlencoded" };

test.for([
  ["a query", '{"query":"# mutation\\nquery Q { a(b: \\"mutation\\") }"}', "query"],
  ["a batch of queries", '[{"query":"{ a }"},{"query":"{ b }","variables":{}}]', "query"],
  ["a batch with a mutation", '[{"query":"{ a }"},{"query":"mutation { b }"}]', "mutation"],
  ["a mutation behind a query", '{"query":"query A { a } mutation B { b }","operationName":"A"}', "mutation"],
  ["a search", '{"query":"red shoes"}', undefined],
  ["a query with more beside it", '{"query":"{ a }","delete":true}', "mutation"],
  ["a mutation with a further key", '{"query":"mutation { a }","id":"1"}', "mutation"],
  ["a mutation with a fragment", '{"query":"mutation { a { ...onboardingFields } }"}', "mutation"],
  ["a query with an enum", '{"query":"{ a(why: false_positive) }"}', "query"],
  ["a document that does not parse", '{"query":"mutation { a(b: ??) }"}', "mutation"],
  ["a batch with a persisted operation", '[{"query":"{ a }"},{"id":"7"}]', "mutation"],
  ["a persisted operation", '{"operationName":"A","extensions":{"persistedQuery":{"sha256Hash":"1"}}}', undefined],
])("knows what GraphQL %s is", async ([, body, graphql]) => {
  expect((await read("https://a.com/graphql", body)).graphql).toBe(graphql);
});

test("tells the operations of one address apart, and not its values", async () => {
  const kindOf = async (...given) => (await read(...given)).kind;
  expect(await kindOf("https://a.com:8/ajax?_=1", "action=beat&at=5", FORM)).toEqual({
    method: "POST",
    host: "a.com:8",
    path: "/ajax",
    operation: "action=beat",
  });
  expect(await kindOf("https://a.com/?rest_route=/posts/1", "{}", { "x-http-method-override": "put" })).toMatchObject({
    method: "PUT",
    operation: "rest_route=/posts/1",
  });
  expect((await kindOf("https://a.com/", '{"query":"mutation Harmless { star: erase }"}')).operation).toBe(
    "mutation erase",
  );
});

test("gives a body's fields as they are sent, and names what it cannot show", async () => {
  const fieldsOf = async (...given) => (await read("https://a.com/?page=2", ...given)).fields.slice(1);
  expect(await fieldsOf('{"to":{"id":12345678901234567891},"tags":[]}')).toEqual([
    { name: "to.id", value: "12345678901234567891" },
    { name: "tags", value: "[]" },
  ]);
  const parts = [
    '--b\r\nContent-Disposition: form-data; name="f"; filename="a.pdf"\r\n\r\n',
    undefined,
    "\r\n--b--\r\n",
  ];
  expect(await fieldsOf(parts, { "content-type": "multipart/form-data; boundary=b" })).toEqual([
    { name: "f", value: "a.pdf", isFile: true },
  ]);
  expect(await fieldsOf("\0\x01")).toEqual([{ name: "", value: "", isFile: true, bytes: 2 }]);
});

test.for([
  ["confirm", "XHR", true, "hold"],
  ["confirm", "XHR", false, "send"],
  ["confirm", "Document", false, "hold"],
  ["confirm", "Ping", false, "drop"],
  ["undecided", "XHR", true, "send"],
  ["read", "Document", false, "refuse"],
  ["read", "XHR", true, "send"],
  ["act", "Document", true, "send"],
])(
  "under %s, a POST of type %s (after input: %s) gets %s, from that site or to it",
  async ([rule, type, isAfterInput, verdict]) => {
    const limits = {
      profile: "full",
      grants: NO_GRANTS,
      settings: { otherSites: { level: "act" }, sites: [{ site: "shop.com", level: rule }], alwaysSent: [] },
    };
    for (const [sender, url] of [
      ["https://shop.com/", "https://api.net/orders"],
      ["https://blog.net/", "https://shop.com/orders"],
    ])
      expect(judgeRequest({ url, type, senders: [sender], isAfterInput, content: await read(url, "a") }, limits)).toBe(
        verdict,
      );
  },
);
