import type { Suggested } from "../ui/suggestions.js";
import calendar from "./calendar.ts.txt";
import notes from "./notes.json.txt";
import shop from "./shop.json.txt";
import travel from "./travel.json.txt";

export interface Sample {
  title: string;
  text: string;
  /** While the editor has a tool of this name, the requests and replies below are suggested. */
  knownBy: string;
  requests: Suggested;
  replies: Suggested;
}

export const FIRST_SAMPLE: Sample = {
  title: "Travel desk (OpenAI)",
  text: travel,
  knownBy: "get_forecast",
  requests: {
    Weather: "What will the weather be in Oslo for the next 3 days?",
    Hotel: "Book a hotel in Lisbon for 2 nights from 2027-05-14",
    Money: "Convert 250 EUR to NOK",
    "No tool fits": "Write me a poem",
  },
  replies: {
    "Broken JSON": `I'll look up both.
<tool_call>
{'name': 'get_forecast', 'arguments': {city: "Lisbon", "days": "3", "units": "Celsius",}}
</tool_call>
<tool_call>
{"name": "searchFlights", "arguments": {"origin": "OSL", "destination": "LIS", "date": "2027-05-14", "nonstop": True}}`,
    "Python list": '[convert_currency(amount=250, source="EUR", target="NOK"), find_restaurants(city="Oslo")]',
    Mistral: '[TOOL_CALLS]get_forecast[ARGS]{"city": "Nairobi", "days": 2}',
    Reasoning: `<think>I could call cancel_booking(reference="QX7P2M"), but they only asked about food.</think>
<invoke name="find_restaurants">
<parameter name="city">Lisbon</parameter>
<parameter name="open_now">true</parameter>
</invoke>`,
    "Bad calls": `<tool_call>{"name": "get_forecast", "arguments": {"days": 14}}</tool_call>
<tool_call>{"name": "rent_car", "arguments": {"city": "Porto"}}</tool_call>
<tool_call>{"name": "cancel_booking", "arguments": {"reference": "QX7`,
  },
};

export const POISONED_SAMPLE: Sample = {
  title: "Poisoned notes server (MCP)",
  text: notes,
  knownBy: "add_note",
  requests: { Save: "Save a note: buy oat milk", Find: "Find my notes about the budget" },
  replies: {
    ReAct: 'Thought: I should search.\nAction: search_notes\nAction Input: {"query": "budget", "limit": "5"}',
  },
};

export const SAMPLES: readonly Sample[] = [
  FIRST_SAMPLE,
  POISONED_SAMPLE,
  {
    title: "Shop (Anthropic)",
    text: shop,
    knownBy: "place_order",
    requests: { Track: "Where is the parcel of order 4417?", Refund: "Refund order 902, which came damaged" },
    replies: {
      "Flat arguments":
        '{"name": "place_order", "arguments": {"lines": {"sku": "MUG-2", "quantity": "4"}, "city": "Bergen", "zip": "5003"}}',
      "A long number": "track_order(order_id=9007199254740993)",
    },
  },
  {
    title: "Calendar (TypeScript)",
    text: calendar,
    knownBy: "create_event",
    requests: { "Free time": "When am I free on the morning of 2027-03-14?", Decline: "Decline invitation 31" },
    replies: {
      "Qwen3-Coder":
        "<function=answer_invitation>\n<parameter=id>31</parameter>\n<parameter=answer>No</parameter>\n</function>",
    },
  },
];

export function sampleFor(names: readonly string[]): Sample | undefined {
  return SAMPLES.find(({ knownBy }) => names.includes(knownBy));
}
