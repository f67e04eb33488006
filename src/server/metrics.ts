import { monitorEventLoopDelay } from "node:perf_hooks";
import { type Model, withStream } from "../models/index.js";

const BUCKETS_S = [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60];
const LOOP_RESOLUTION_MS = 20;

/** A family of samples. Labels are written already, and never hold a client's text. */
export interface Family {
  name: string;
  type: "counter" | "gauge" | "histogram";
  help: string;
  samples: Iterable<readonly [suffixAndLabels: string, value: number]>;
}

class Histogram {
  readonly #counts = BUCKETS_S.map(() => 0);
  #count = 0;
  #sum = 0;

  observe(seconds: number): void {
    this.#count++;
    this.#sum += seconds;
    const bucket = BUCKETS_S.findIndex((bound) => seconds <= bound);
    if (bucket !== -1) this.#counts[bucket] = (this.#counts[bucket] ?? 0) + 1;
  }

  *samples(labels: string): Iterable<[string, number]> {
    let below = 0;
    for (const [bucket, bound] of BUCKETS_S.entries()) {
      below += this.#counts[bucket] ?? 0;
      yield [`_bucket{${labels},le="${bound}"}`, below];
    }
    yield [`_bucket{${labels},le="+Inf"}`, this.#count];
    yield [`_sum{${labels}}`, this.#sum];
    yield [`_count{${labels}}`, this.#count];
  }
}

/** The server's figures, in Prometheus's text format. */
export class Metrics {
  inFlight = 0;
  readonly #routes = new Map<string, { statuses: Map<number, number>; durations: Histogram }>();
  readonly #modelDurations = { ok: new Histogram(), error: new Histogram() };
  readonly #tokens = { input: 0, output: 0, cached: 0 };
  readonly #loopDelay = monitorEventLoopDelay({ resolution: LOOP_RESOLUTION_MS });

  constructor() {
    this.#loopDelay.enable();
  }

  countRequest(route: string, status: number, seconds: number): void {
    let figures = this.#routes.get(route);
    if (!figures) {
      figures = { statuses: new Map(), durations: new Histogram() };
      this.#routes.set(route, figures);
    }
    figures.statuses.set(status, (figures.statuses.get(status) ?? 0) + 1);
    figures.durations.observe(seconds);
  }

  /** The same model, with its requests and tokens counted. */
  watch(model: Model): Model {
    const [durations, tokens] = [this.#modelDurations, this.#tokens];
    return withStream(model, async function* (request) {
      const started = performance.now();
      const finish = (outcome: "ok" | "error"): void =>
        durations[outcome].observe((performance.now() - started) / 1000);
      try {
        for await (const event of model.stream(request)) {
          if (event.type === "done") {
            finish("ok");
            tokens.input += event.reply.usage?.prompt_tokens ?? 0;
            tokens.output += event.reply.usage?.completion_tokens ?? 0;
            tokens.cached += event.reply.usage?.cached_tokens ?? 0;
          }
          yield event;
        }
      } catch (error) {
        if (!request.signal?.aborted) finish("error");
        throw error;
      }
    });
  }

  write(more: readonly Family[]): string {
    const families = [...this.#requestFamilies(), ...this.#modelFamilies(), ...more, ...this.#processFamilies()];
    const lines = families.flatMap(({ name, type, help, samples }) => [
      `# HELP ${name} ${help}`,
      `# TYPE ${name} ${type}`,
      ...Array.from(samples, ([labels, value]) => `${name}${labels} ${value}`),
    ]);
    return `${lines.join("\n")}\n`;
  }

  close(): void {
    this.#loopDelay.disable();
  }

  #requestFamilies(): Family[] {
    const routes = [...this.#routes];
    return [
      {
        name: "haft_http_requests_total",
        type: "counter",
        help: "Requests answered. Status 499 is a client that hung up.",
        samples: routes.flatMap(([route, { statuses }]) =>
          [...statuses].map(([status, count]) => [`{route="${route}",status="${status}"}`, count] as const),
        ),
      },
      {
        name: "haft_http_request_duration_seconds",
        type: "histogram",
        help: "Time from a request's headers to the end of its response.",
        samples: routes.flatMap(([route, { durations }]) => [...durations.samples(`route="${route}"`)]),
      },
      gauge("haft_http_requests_in_flight", "Requests being answered.", this.inFlight),
    ];
  }

  #modelFamilies(): Family[] {
    const outcomes = Object.entries(this.#modelDurations);
    return [
      {
        name: "haft_model_request_duration_seconds",
        type: "histogram",
        help: "Time of each request to a model.",
        samples: outcomes.flatMap(([outcome, durations]) => [...durations.samples(`outcome="${outcome}"`)]),
      },
      {
        name: "haft_model_tokens_total",
        type: "counter",
        help: "Tokens that models reported. Cached ones are part of the input.",
        samples: Object.entries(this.#tokens).map(([type, count]) => [`{type="${type}"}`, count]),
      },
    ];
  }

  #processFamilies(): Family[] {
    const { user, system } = process.cpuUsage();
    const { rss, heapUsed } = process.memoryUsage();
    const stall = Math.max(0, this.#loopDelay.max / 1e6 - LOOP_RESOLUTION_MS) / 1000;
    this.#loopDelay.reset();
    return [
      { ...gauge("process_cpu_seconds_total", "CPU time used.", (user + system) / 1e6), type: "counter" },
      gauge("process_resident_memory_bytes", "Resident memory.", rss),
      gauge("process_start_time_seconds", "When the process started.", performance.timeOrigin / 1000),
      gauge("nodejs_heap_size_used_bytes", "The main thread's heap in use.", heapUsed),
      gauge("nodejs_eventloop_lag_max_seconds", "The main thread's longest stall since the last scrape.", stall),
    ];
  }
}

export function gauge(name: string, help: string, value: number): Family {
  return { name, type: "gauge", help, samples: [["", value]] };
}
