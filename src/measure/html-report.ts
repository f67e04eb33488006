import { formatCount, type Html, html, plural, printable, reportPage, stringifyJson, truncate } from "../base/index.js";
import { CHART_STYLE, costChart, intervalChart } from "./html-charts.js";
import type { AbTestReport, Score } from "./report.js";
import type { Sample } from "./sample.js";
import { describeCaveats, describeClaim, describeInterval, describeRun } from "./wording.js";

const LONGEST_REPLY = 4000;

const STYLE = `${CHART_STYLE}
.claim { background: var(--panel); border-left: 4px solid var(--accent); border-radius: 6px; padding: .8rem 1rem; }
.scroll { overflow-x: auto; } td { white-space: nowrap; } details { margin: .4rem 0; } h1 { overflow-wrap: anywhere; }
article { border-top: 1px solid var(--line); margin: .8rem 0 0 1rem; overflow-wrap: anywhere; }
dl { display: grid; grid-template-columns: 5rem minmax(0, 1fr); gap: .4rem; align-items: baseline; }
dt { color: var(--muted); } dd, dd pre { margin: 0; }
`;

/** One page that needs no network: the verdict, the intervals, accuracy against tokens, and every failed reply. */
export function abTestPage(report: AbTestReport): string {
  const [headline, ...details] = describeClaim(report);
  const title = `Tool formats on ${report.model}`;
  const body = html`<h1>${title}</h1>
<p class="muted">${describeRun(report)}</p>
<p class="claim"><strong>${headline}</strong> ${details.join(" ")}</p>
${describeCaveats(report).map((line) => html`<p class="muted">${line}</p>`)}
<h2>Accuracy, with 95% intervals</h2>
<p><span class="strict">● strict</span>: read by the protocol's own parser.
<span class="lenient">○ lenient</span>: the same replies, read in any syntax and repaired.</p>
${intervalChart(report)}
${scoreTable(report)}
<h2>Accuracy (${report.ranked_by}) against tokens</h2>
${costChart(report) ?? html`<p class="muted">The endpoint reported no token counts.</p>`}
<h2>Failed replies</h2>
${report.scores.map((score) => failures(score, report.records))}`;
  return reportPage({ title, body, style: STYLE });
}

function scoreTable({ scores, paired, ranked_by }: AbTestReport): Html {
  const titles = ["Requests", "Strict", "Lenient", `Interval (${ranked_by})`, "Leader won, lost", "p", "Prompt tokens"];
  const rows = scores.map((score) => {
    const rival = paired.rivals.find(({ arm }) => arm === score.arm);
    const cells = [
      score.n,
      `${score.accuracy.toFixed(1)}%`,
      `${score.accuracy_lenient.toFixed(1)}%`,
      describeInterval(score, ranked_by),
      rival && `${rival.wins}, ${rival.losses}`,
      rival && (rival.p_value < 0.001 ? "<0.001" : rival.p_value.toFixed(3)),
      formatCount(Math.round(score.prompt_tokens_mean)),
    ];
    return html`<tr><td>${score.format_id}</td><td>${score.protocol_id}</td>${cells.map((cell) => html`<td class="number">${cell}</td>`)}</tr>`;
  });
  return html`<div class="scroll"><table>
<tr><th>Format</th><th>Protocol</th>${titles.map((title) => html`<th class="number">${title}</th>`)}</tr>
${rows}</table></div>`;
}

function failures({ arm, n }: Score, records: readonly Sample[]): Html {
  const failed = records.filter((sample) => sample.arm === arm && !sample.correct);
  if (failed.length === 0) return html`<p class="muted">${arm}: none</p>`;
  const summary = `${arm}: ${failed.length} of ${plural(n, "request")}`;
  return html`<details><summary>${summary}</summary>${failed.map(failure)}</details>`;
}

function failure(sample: Sample): Html {
  const expected = sample.expected.map((call) => `${call.name} ${stringifyJson(call.arguments)}`).join("\n");
  return html`<article>
<p><span class="bad">${printable(sample.error || sample.mistake)}</span>
${sample.correct_lenient && html`<span class="good">(right when read leniently)</span>`}
<span class="muted">${sample.instance_id}</span></p>
<dl><dt>Request</dt><dd>${printable(sample.request)}</dd>
<dt>Expected</dt><dd><pre>${printable(expected) || "no call"}</pre></dd>
<dt>Reply</dt><dd><pre>${printable(truncate(sample.reply, LONGEST_REPLY)) || "(empty)"}</pre></dd></dl>
</article>`;
}
