import assert from "node:assert/strict";
import { until } from "../../../harness/browser.ts";

const REPO = "repos/skipper/fees";

export const codeFor = (rate) => `def fee(length, nights):
    """Prices in €; "long" boats pay more."""
    if length > 12:
        rates = {"long": [${rate},
                          3]}
        return rates["long"][0] * nights

    return nights
`;

export async function checkComment(api) {
  const [review] = await until(async () => {
    const reviews = await api("GET", `${REPO}/pulls/1/reviews`);
    return reviews[0]?.comments_count > 0 && reviews;
  }, "the comment");
  const [{ body, path, position }] = await api("GET", `${REPO}/pulls/1/reviews/${review.id}/comments`);
  assert.deepEqual({ body, path, position }, { body: "Why twelve?", path: "fees.py", position: 2 });
}

export async function checkIssue(api, title, body) {
  const issue = (await api("GET", `${REPO}/issues`)).find((each) => each.title === title);
  assert.deepEqual(
    { body: issue.body.replaceAll("\r", ""), labels: issue.labels.map(({ name }) => name) },
    { body, labels: ["bug", "help wanted"] },
  );
}

export async function checkFile(api, code) {
  const { content } = await api("GET", `${REPO}/contents/fees.py`);
  assert.deepEqual(Buffer.from(content, "base64"), Buffer.from(code));
}
