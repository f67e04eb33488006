import { type Call, request } from "../../api/client.js";
import { recall, remember } from "../../storage.js";
import { h } from "../../ui/dom.js";
import { placeholder } from "../../ui/notices.js";
import { Outlet } from "../../ui/outlet.js";
import type { Panel, ServerFacts } from "../panel.js";
import { settingsForm } from "./settings.js";
import { watchJob } from "./watch.js";

export function abTestPanel(server: ServerFacts): Panel {
  const panel = { id: "ab-test", label: "A/B test" };
  if (!server.health.ab_test_ready) {
    const command = h("code", {}, "haft serve --endpoint http://localhost:11434/v1 --endpoint-model qwen3:8b");
    return {
      ...panel,
      content: placeholder(
        "An A/B test needs a model that you chose",
        "Start the server with --model for an embedded one, or with an endpoint:",
        command,
      ),
    };
  }

  const outlet = new Outlet();
  const settings = settingsForm(server, (body) => follow((signal) => start({ path: "ab-test", body, signal })));

  function follow(find: (signal: AbortSignal) => Promise<Started>): void {
    let started: Started | undefined;
    outlet.load(async (signal) => {
      settings.setBusy(true);
      try {
        // Trying again after a failure must not start a second job.
        started ??= await find(signal);
        return await watchJob(started.job_id, started.warnings, outlet.element, signal);
      } finally {
        settings.setBusy(false);
      }
    });
  }

  const earlier = recall("job");
  if (earlier) follow(async () => ({ job_id: earlier, warnings: [] }));
  else outlet.show(placeholder("Run a test", "Each format's accuracy is plotted as the replies arrive."));
  const intro = "Measure formats on your model. Each gets the same generated tools and tasks, whose answers are known.";
  return { ...panel, content: [h("p", { class: "intro" }, intro), settings.element, outlet.element] };
}

interface Started {
  job_id: string;
  warnings: string[];
}

async function start(call: Call): Promise<Started> {
  const started = await request<Started>(call);
  remember("job", started.job_id);
  return started;
}
