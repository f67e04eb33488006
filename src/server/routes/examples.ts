export const EXAMPLE_TOOLS = [
  {
    name: "get_forecast",
    description: "Get the weather forecast for a city.",
    parameters: {
      type: "object",
      properties: {
        city: { type: "string", description: "The city's name." },
        days: { type: "integer", description: "How many days ahead.", minimum: 1, maximum: 7, default: 1 },
        units: { type: "string", enum: ["metric", "imperial"] },
        include: {
          type: "object",
          description: "What to add to the temperature.",
          properties: { wind: { type: "boolean" }, rain: { type: "boolean" } },
        },
      },
      required: ["city"],
    },
  },
];

/** The `tools` of the docs page's examples. */
export const tools = { payload: EXAMPLE_TOOLS };
export const request = "Will it rain in Oslo tomorrow?";
