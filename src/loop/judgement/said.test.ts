import { expect, test } from "vitest";
import { Said } from "./said.js";

test.each([
  ["a loan of $200,000", 200000, 1],
  ["at 5% a year", 0.05, 1],
  ["worth 2.5 million", 2500000, 1],
  ["two tickets", 2, 1],
  ["open until 11 PM", 23, 1],
  ["minus 40 degrees", -40, 1],
  ["etwa 3,5 Liter", 3.5, 1],
  ["for 3 days", 7, 0],
  ["on March 8th, 2023", "2023-03-08", 1],
  ["the current time", "2023-07-26", 0],
  ["violin lessons in Nashville", "Violin Lesson", 1],
  ["flights to New York", "New York, NY", 2 / 3],
  ["Wetter in München", "Munchen", 1],
  ["查询红星科技的工单", "红星科技", 1],
  ["find a film", "Mystery", 0],
  ["anything", "", 0],
])("in %j, the share of %j that was said is %d", (text, value, share) => {
  expect(new Said(text).share(value)).toBeCloseTo(share);
});
