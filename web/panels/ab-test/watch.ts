import { formatCount, plural, sleep } from "../../../src/base/index.js";
import { type AbTestReport, describeClaim } from "../../../src/measure/index.js";
import type { AbTestJob } from "../../../src/measure/node.js";
import { ApiError, request } from "../../api/client.js";
import { remember } from "../../storage.js";
import { button } from "../../ui/controls.js";
import { type Child, fill, h } from "../../ui/dom.js";
import { errorNotice, notice, placeholder, warnings } from "../../ui/notices.js";
import { intervalPlot } from "./plot.js";

const POLL_MS = 400;

/** Plots a job in `live` until it ends, and gives the finished view. */
export async function watchJob(
  id: string,
  startWarnings: string[],
  live: HTMLElement,
  signal: AbortSignal,
): Promise<Child> {
  const path = `ab-test/${encodeURIComponent(id)}`;
  const [title, count, progress] = [
    h("h2", { "aria-live": "polite" }),
    h("span", { class: "muted" }),
    h("progress", { "aria-label": "Requests answered" }),
  ];
  const trouble = h("div");
  const cancel = button("Cancel", () =>
    request({ path, method: "DELETE" }).catch((error) => fill(trouble, errorNotice(error))),
  );
  const plot = intervalPlot();
  const legend = h(
    "footer",
    {},
    h("span", { class: "key strict" }, "Strict: right as written"),
    h("span", { class: "key lenient" }, "Lenient: right after repairs"),
    h("span", { class: "muted" }, "Bars are 95% intervals"),
  );
  const card = h(
    "section",
    { class: "card job" },
    h("header", {}, title, count, h("span", { class: "spacer" }), cancel),
    progress,
    plot.element,
    legend,
  );

  for (;;) {
    const job = await request<AbTestJob>({ path, signal }).catch(forgetIfGone);
    if (!job) return placeholder("The server no longer has your last test", "Run another.");
    if (!live.contains(card)) fill(live, warnings(startWarnings), trouble, card);
    const isOver = job.status !== "queued" && job.status !== "running";
    const report = job.result ?? job.partial;
    const status = {
      queued: "Waiting its turn",
      running: "Running",
      done: "Done",
      failed: "Failed",
      cancelled: "Cancelled",
    }[job.status];
    if (title.textContent !== status) title.textContent = status;
    count.textContent = `${formatCount(job.done)} of ${plural(job.total, "request")}`;
    Object.assign(progress, { max: job.total, value: job.done });
    plot.show(report?.scores ?? [], isOver);
    if (isOver) {
      cancel.remove();
      if (job.error) return [notice("bad", job.error), job.done > 0 && card];
      return [warnings(startWarnings), report && verdict(report), card];
    }
    await sleep(POLL_MS, signal);
  }
}

function forgetIfGone(error: unknown): undefined {
  if (!(error instanceof ApiError) || error.status !== 404) throw error;
  remember("job", null);
}

function verdict(report: AbTestReport): HTMLElement {
  const [headline, ...details] = describeClaim(report);
  const cutOff = report.scores.reduce((sum, { truncated }) => sum + truncated, 0);
  const caveats = [
    report.interrupted && "The figures are partial.",
    report.errors > 0 && `${plural(report.errors, "request")} failed and scored as wrong.`,
    cutOff > 0 && `${plural(cutOff, "reply", "replies")} hit the token limit and scored as wrong.`,
  ];
  const tone = report.paired.verdict === "winner" ? "good" : "plain";
  return notice(tone, headline, [...details, ...caveats].filter(Boolean).join(" "));
}
