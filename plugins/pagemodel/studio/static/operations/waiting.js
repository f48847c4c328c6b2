// A DAG run of Airflow's: waits for its crawl to begin, and gives way to that run's screen.
import { at, get } from "../api.js";
import { airflowLink, badge, empty, fill, h, loading, table, time } from "../widgets.js";
import { follow, notice } from "./parts.js";

const hasEnded = ({ state }) => state === "success" || state === "failed";
const hasArrived = ({ model, runs }) => model !== null && runs.length > 0;

function content(dagRun) {
  const { model, runs, state, paused, plan_log, dag_page } = dagRun;
  const tasks = airflowLink("Tasks and logs", dag_page);
  if (runs.length) {
    const row = (run) => [
      h("a", { href: at`/runs/${run.id}` }, run.model),
      badge(run.status),
      time(run.started_at),
      run.message,
    ];
    return table(["Model", "Status", "Started", "Outcome"], runs.map(row));
  }
  if (!model) return empty(`This run has crawled no page model${hasEnded(dagRun) ? "" : " so far"}.`);
  if (hasEnded(dagRun)) {
    const why = "The run ended before it began to read the site. The log of its first task, “plan”, says why.";
    return notice("bad", why, airflowLink("Open the log of plan", plan_log));
  }
  if (paused) return notice("doubtful", "The model is paused, so this run waits until it is resumed.", tasks);
  const stage = state === "queued" ? "Waiting for Airflow to start the run…" : "Getting ready to read the site…";
  return h("div.card", loading(stage), h("p.aside", tasks));
}

export default async function show(main, { dag, dagRun }) {
  const draw = (known) => {
    if (hasArrived(known)) return location.replace(at`/runs/${known.runs[0].id}`);
    const name = known.model ? h("a", { href: at`/models/${known.model}` }, known.model) : dag;
    fill(main, h("div.heading.row", h("div.row.grow", h("h1", name), badge(known.state))), content(known));
  };
  const pause = (known) => (hasArrived(known) ? null : hasEnded(known) ? 5 : 0.7);
  await follow(() => get(at`/api/dags/${dag}/runs/${dagRun}`), draw, pause);
}
