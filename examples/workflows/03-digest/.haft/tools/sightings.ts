import { defineTool } from "haft";
import { z } from "zod";

// Made-up counts, so that the example needs no network.
const COUNTS = new Map([
  ["otter", 7],
  ["heron", 12],
  ["vole", 31],
]);

export const countSightings = defineTool({
  name: "count_sightings",
  description: "How many times an animal was seen this season.",
  input: z.object({ animal: z.string().describe("The animal's name") }),
  execute: ({ animal }) => ({ animal, sightings: COUNTS.get(animal.toLowerCase().replace(/s$/, "")) ?? 0 }),
});
