// One model. Each of SECTIONS is a function of the model's overview and runs, and gives what to show.
import { at, call, get } from "../api.js";
import { airflowLink, ask, button, count, empty, h, table, time } from "../widgets.js";
import { concern } from "./concerns.js";
import {
  askForRun,
  downloads,
  duration,
  editLink,
  follow,
  mayEdit,
  menu,
  notice,
  runButton,
  runLink,
  stateBadge,
  tile,
  trend,
  unbegunPage,
  update,
  worded,
} from "./parts.js";

const SECTIONS = [heading, notices, facts, records, history];

function heading({ model, refresh }) {
  const paused = model.state === "paused";
  const toggle = async () => {
    await call("PUT", at`/api/models/${model.name}/paused`, { paused: !paused });
    await refresh();
  };
  const run = runButton(model, "primary");
  const more = [
    run && button("Run with inputs…", () => void askForRun(model)),
    mayEdit(model) && model.has_published && h("a", { href: at`/models/${model.name}/repair` }, "Look for a repair"),
    model.dag_page && airflowLink("Open the DAG", model.dag_page),
    model.rights.includes("delete") && model.state !== "deleted" && button("Delete…", () => void remove(model)),
  ].filter(Boolean);
  return h(
    "div.heading.row",
    h(
      "div.grow",
      h("div.row", h("h1", model.name), stateBadge(model)),
      model.description && h("p.quiet", model.description),
    ),
    run,
    mayEdit(model) && editLink(model.name),
    mayEdit(model) && model.dag_page && button(paused ? "Resume" : "Pause", toggle),
    more.length > 0 && menu("More ▾", more, "More"),
  );
}

async function remove(model) {
  const submit = async () => {
    await call("DELETE", at`/api/models/${model.name}`);
    location.assign(at`/`);
  };
  const text = h("p", "Its file and its DAG are removed, and its feeds end. Its runs, records and changes are kept.");
  await ask(`Delete ${model.name}?`, text, { confirm: "Delete", kind: "danger", submit });
}

function notices({ model }) {
  const isStarting = ["queued", "running"].includes(model.unbegun?.state);
  return [
    model.concerns.length > 0 &&
      h(
        "ul.concerns.card",
        model.concerns.map((one) => concern(one, model)),
      ),
    isStarting && notice("calm", "A run is about to begin.", h("a", { href: unbegunPage(model.unbegun) }, "Open it")),
    model.state === "deleted" && notice("calm", "This model has been deleted. Its runs and records are kept."),
  ];
}

function facts({ model }) {
  if (["broken", "deleted"].includes(model.state)) return null;
  const next = model.next_run ? time(model.next_run) : model.state === "paused" ? "Paused" : "–";
  return h(
    "div.tiles.wordy",
    tile("Schedule", model.schedule ?? "Manual"),
    tile("Next run", next),
    tile("Current records", trend(model)),
  );
}

function records({ model }) {
  if (!model.has_published || !model.rights.includes("inspect")) return null;
  const url = at`/api/models/${model.name}/download`;
  return [
    h("h2", "Records"),
    h(
      "div.row",
      h("a.button", { href: at`/models/${model.name}/records` }, "Search records"),
      h("a.button", { href: at`/models/${model.name}/articles` }, "Articles and feeds"),
      downloads("Current records as CSV", url),
      downloads("Latest changes as CSV", url, { changes: true }),
    ),
  ];
}

function outcome(run, model) {
  const hasChanges = run.added + run.changed + run.removed > 0 && model.rights.includes("inspect");
  const changes = hasChanges && [" ", h("a", { href: at`/runs/${run.id}/changes` }, "See the changes")];
  const partial = !run.whole && h("span.quiet", "Given inputs or a limit. ");
  return h("span.outcome", { title: run.message }, partial, worded(run.message), changes);
}

function history({ model, runs, has_more, offset, turn }) {
  const row = (run) => [
    runLink(run, model),
    duration(run),
    run.records != null && count(run.records),
    outcome(run, model),
  ];
  return [
    h("h2", "Runs"),
    runs.length
      ? table(["Started", "Took", "Found", "Outcome"], runs.map(row))
      : h("div.card", empty("This model has not run yet.")),
    h("p.row", offset > 0 && button("Newer", () => turn(-1)), has_more && button("Older", () => turn(1))),
  ];
}

export default async function show(main, given) {
  const offsets = [0];
  const read = async () => {
    const offset = offsets.at(-1);
    const [model, page] = await Promise.all([
      get(at`/api/models/${given.model}/overview`),
      get(at`/api/models/${given.model}/runs?offset=${offset}`),
    ]);
    return { model, offset, ...page };
  };
  const draw = (known) => {
    const turn = (direction) => {
      if (direction > 0) offsets.push(known.offset + known.runs.length);
      else offsets.pop();
      return refresh();
    };
    update(
      main,
      SECTIONS.map((section) => section({ ...known, turn, refresh: () => refresh() })),
    );
  };
  const refresh = await follow(read, draw, () => 4);
}
