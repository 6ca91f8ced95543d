import { expect, test } from "vitest";
import { compareValues } from "./same-value.ts";

test.for([
  ["5551234567", "(555) 123-4567", "reformatted"],
  ["4111111111111111", "4111 1111 1111 1111", "reformatted"],
  ["1234.5", "$1,234.50", "reformatted"],
  ["de89 3704", "DE893704", "reformatted"],
  ["03092026", "03/09/2026", "reformatted"],
  [" Ann ", "Ann", "reformatted"],
  ["", "(___) ___-____", "reformatted"],
  ["5551234567", "+1 (555) 123-4567", "reformatted"],
  ["1200", "1,200 kg", "reformatted"],
  ["10.0.0.1", "10001", "different"],
  ["Ann Lee", "AnnLee", "different"],
  ["12.50", "1250", "different"],
  ["1250", "12.50", "different"],
  ["-5", "5", "different"],
  ["01234", "1234", "different"],
  ["ann@example.com", "annexample.com", "different"],
  ["55512345678", "(555) 123-4567", "different"],
  ["!!!", "", "different"],
])("asked for %j, a field that holds %j is %s", ([expected, actual, outcome]) => {
  expect(compareValues(expected, actual, "field")).toBe(outcome);
});
