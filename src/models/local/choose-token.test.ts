import { expect, test } from "vitest";
import { chooseToken } from "./choose-token.js";

const candidates = new Map([
  [7, 0.6],
  [3, 0.3],
  [9, 0.08],
  [1, 0.02],
]);
const any = () => true;

test("at temperature 0 it takes the likeliest token that is allowed", () => {
  expect(chooseToken(candidates, any, 0)).toBe(7);
  expect(chooseToken(candidates, (token) => token % 2 === 1 && token !== 7, 0)).toBe(3);
});

test.each([0, 1])("at temperature %d it finds none if none is allowed", (temperature) => {
  expect(chooseToken(candidates, () => false, temperature)).toBeUndefined();
});

test.each([
  { temperature: 1, drawn: 0.5, token: 7 },
  { temperature: 1, drawn: 0.7, token: 3 },
  { temperature: 1, drawn: 0.9999, token: 9 },
  { temperature: 0.2, drawn: 0.9, token: 7 },
])("at temperature $temperature a draw of $drawn gives $token", ({ temperature, drawn, token }) => {
  expect(chooseToken(candidates, any, temperature, () => drawn)).toBe(token);
});
