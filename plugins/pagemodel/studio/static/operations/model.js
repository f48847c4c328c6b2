// One model. Each of SECTIONS is a function of the model's overview and runs, and gives what to show.
import { at, call, get } from "../api.js";
import { address } from "../outer_links.js";
import { airflowLink, ask, button, count, empty, h, table, time } from "../widgets.js";
import { concern } from "./concerns.js";
import { listsOf } from "./lists.js";
import {
  askForRun,
  changesInWords,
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
import { askForSchedule } from "./scheduling.js";

const SECTIONS = [heading, notices, facts, lastRun, records, history];

const hasRecords = (model) => model.has_published && model.rights.includes("inspect");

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
    hasRecords(model) && !model.has_articles && h("a", { href: at`/models/${model.name}/articles` }, "Feeds"),
    model.dag_page && airflowLink("Open in Airflow", model.dag_page),
    model.rights.includes("delete") && model.state !== "deleted" && button("Delete…", () => void remove(model)),
  ].filter(Boolean);
  return h(
    "div.heading.row",
    h(
      "div.grow",
      h("div.row", h("h1", model.name), stateBadge(model)),
      model.description && h("p.quiet", model.description),
      model.address && h("p", address(model.address)),
    ),
    run,
    mayEdit(model) && editLink(model.name),
    mayEdit(model) && model.dag_page && (paused || model.schedule) && button(paused ? "Resume" : "Pause", toggle),
    more.length > 0 && menu("More ▾", more, "More"),
  );
}

async function remove(model) {
  const submit = async () => {
    await call("DELETE", at`/api/models/${model.name}`);
    location.assign(at`/`);
  };
  const text = h(
    "p",
    "Its file is removed, it runs no more, and its feeds end. Its runs, records and changes are kept.",
  );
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

function facts({ model, refresh }) {
  if (["broken", "deleted"].includes(model.state)) return null;
  const next = model.next_run ? time(model.next_run) : model.state === "paused" ? "Paused" : "–";
  const change =
    mayEdit(model) && button("Change…", () => askForSchedule(model, refresh), { "aria-label": "Change the schedule" });
  const all = hasRecords(model) && h("a.button", { href: at`/models/${model.name}/records` }, "See the records");
  return h(
    "div.tiles.wordy",
    tile("Schedule", model.schedule_in_words ?? "Only when started", "plain", change),
    tile("Next run", next),
    tile("Current records", trend(model), "plain", all),
  );
}

function lastRun({ model, last }) {
  if (!last?.lists.length) return null;
  const changes = changesInWords(last);
  return [
    h("h2", "Did the last run read everything?"),
    h("p.row", runLink(last, model), h("span", count(last.progress.records, "record"), changes && `; ${changes}`)),
    listsOf(last),
  ];
}

function records({ model }) {
  if (!hasRecords(model)) return null;
  const url = at`/api/models/${model.name}/download`;
  return [
    h("h2", "Records"),
    h(
      "div.row",
      h("a.button", { href: at`/models/${model.name}/records` }, "Search records"),
      model.has_articles && h("a.button", { href: at`/models/${model.name}/articles` }, "Articles and feeds"),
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
  let last = null;
  const readLast = async ({ last_run: run, rights }) => {
    if (!run || run.status === "running" || !rights.includes("inspect")) return null;
    const isKnown = ["id", "status", "finished_at", "undelivered"].every((key) => last?.[key] === run[key]);
    return isKnown ? last : get(at`/api/runs/${run.id}`);
  };
  const read = async () => {
    const offset = offsets.at(-1);
    const [model, page] = await Promise.all([
      get(at`/api/models/${given.model}/overview`),
      get(at`/api/models/${given.model}/runs?offset=${offset}`),
    ]);
    last = await readLast(model);
    return { model, last, offset, ...page };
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
