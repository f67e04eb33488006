import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { namesOf, TOOLS, tool } from "../../../test/support/search.js";
import { setLimits } from "../../base/index.js";
import { LexicalIndex, lexicalRetriever } from "./lexical-index.js";

const index = new LexicalIndex([
  ...TOOLS,
  tool("listGitHubRepos", "Lists repositories."),
  tool("turn_on", "Switches a lamp."),
  tool("turn_off", "Switches a lamp."),
  tool("which", "Locates a program."),
  tool("tianqi", "获取城市的天气预报"),
  tool("menu", "La carte du café"),
  tool("draw", "Draws.", {
    kind: { enum: ["histogram"] },
    style: { type: "array", items: { properties: { hue: {} } } },
  }),
  { ...tool("ship"), inputSchema: { $ref: "#/$defs/Parcel", $defs: { Parcel: { properties: { postcode: {} } } } } },
]);

test.each([
  { name: "another form of a word", query: "booking flights", first: "book_flight" },
  { name: "an identifier in another convention", query: "sendEmail", first: "send_email" },
  { name: "a brand in lower case", query: "github", first: "listGitHubRepos" },
  { name: "a synonym", query: "erase", first: "delete_file" },
  { name: "a short word that matters", query: "turn the lamp on", first: "turn_on" },
  { name: "a name that is a stop word", query: "which", first: "which" },
  { name: "Chinese without spaces", query: "北京明天天气怎么样", first: "tianqi" },
  { name: "a missing accent", query: "CAFE", first: "menu" },
  { name: "a parameter's description", query: "addressee", first: "send_email" },
  { name: "an enum's value", query: "histogram", first: "draw" },
  { name: "a nested parameter", query: "hue", first: "draw" },
  { name: "a parameter behind a reference", query: "postcode", first: "ship" },
])("finds a tool by $name", ({ query, first }) => {
  expect(index.search(query)[0]?.tool.name).toBe(first);
});

test.each([[""], ["  "], ["?!"], ["the of and"], ["xylophone"], ["constructor __proto__"], [[]]])(
  "%j matches nothing",
  (query) => expect(index.search(query)).toEqual([]),
);

test("a name counts for more than a description, and that for more than a parameter", () => {
  const tools = [
    tool("a", "Other.", { x: { description: "Invoice." } }),
    tool("b", "Invoice."),
    tool("invoice", "Other."),
  ];
  expect(namesOf(new LexicalIndex(tools).search("invoices"))).toEqual(["invoice", "b", "a"]);
});

test("ties go by name, whatever the order of the catalogue", () => {
  const tools = [..."zyxwvutkjc"].map((name) => tool(`n${name}`, "Resize."));
  expect(namesOf(new LexicalIndex(tools).search("resize", 2))).toEqual(["nc", "nj"]);
});

test("the short part of a request is not crowded out by the long one", () => {
  const charts = [tool("bar_chart", "Draw monthly sales, with a legend."), tool("table", "Print monthly sales.")];
  const search = (query: string) => namesOf(new LexicalIndex([...charts, ...TOOLS]).search(query));
  expect(search("Draw a monthly sales bar chart with a legend, mail Ann")).toEqual([
    "bar_chart",
    "table",
    "send_email",
  ]);
  expect(search("Draw a monthly sales bar chart with a legend. Mail Ann")).toEqual([
    "bar_chart",
    "send_email",
    "table",
  ]);
});

test("each of several queries gets its best tool in", () => {
  expect(namesOf(index.search(["switch a lamp, turn it off", "money"], 2))).toEqual(["convert_currency", "turn_off"]);
});

test("after any edits, it scores as a new index of the same tools does", () => {
  const word = fc.constantFrom("get", "fetch", "file", "user", "list", "mail");
  const edit = fc.record({ name: word, words: fc.option(fc.array(word)) });
  fc.assert(
    fc.property(fc.array(edit, { maxLength: 30 }), fc.array(word, { minLength: 2 }), (edits, query) => {
      const edited = new LexicalIndex();
      const current = new Map();
      for (const { name, words } of edits) {
        if (words) edited.add(current.set(name, tool(name, words.join(" "))).get(name));
        else expect(edited.remove(name)).toBe(current.delete(name));
        edited.search(query.join(" "));
      }
      expect(edited.search(query.join(" "))).toEqual(new LexicalIndex([...current.values()]).search(query.join(" ")));
    }),
  );
});

test("holds many tools, and a word said more often than a count can hold", () => {
  const many = Array.from({ length: 3000 }, (_, number) => tool(`t${number}`, `word${number} shared`));
  const large = new LexicalIndex([...many, tool("echo", "again ".repeat(256))]);
  expect(namesOf(large.search("word2999", 1))).toEqual(["t2999"]);
  expect(large.search("shared", Number.POSITIVE_INFINITY)).toHaveLength(3000);
  expect(namesOf(large.search("again"))).toEqual(["echo"]);
});

test("the retriever follows its list, and reads only the tools that are new", async () => {
  let reads = 0;
  const watched = {
    ...tool("watched"),
    get description() {
      return `read ${++reads}`;
    },
  };
  const retriever = lexicalRetriever();
  const tools = [watched, ...TOOLS];
  expect(namesOf(await retriever.retrieve("money", tools))).toEqual(["convert_currency"]);
  tools[5] = tool("pay", "Sends money.");
  expect(namesOf(await retriever.retrieve("money", tools))).toEqual(["pay"]);
  expect(reads).toBe(1);
});

test("refuses a repeated name, a bad k and too many tools", () => {
  expect(() => new LexicalIndex([tool("a"), tool("a")])).toThrow('two tools named "a"');
  expect(() => index.search("file", 0)).toThrow("k cannot be 0");
  setLimits({ indexedTools: 4 });
  onTestFinished(() => setLimits({ indexedTools: undefined }));
  expect(() => new LexicalIndex(TOOLS)).toThrow("over the limit of 4 tools in a search index");
});
