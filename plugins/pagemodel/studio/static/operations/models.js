// The list of models.
import { at, get } from "../api.js";
import { badge, count, empty, fill, h, table, time } from "../widgets.js";
import { editLink, follow, mayEdit, runButton, runLink, shownStatus, stateBadge, trend, unbegunPage } from "./parts.js";

const quiet = (text) => h("span.quiet", text);

function lastRun(model) {
  const { unbegun, last_run } = model;
  if (unbegun) return h("a.run", { href: unbegunPage(unbegun) }, badge(unbegun.state), time(unbegun.since));
  return last_run ? runLink(last_run, model) : quiet("Never");
}

const statusOf = ({ unbegun, last_run }) => unbegun?.state ?? (last_run && shownStatus(last_run));

const isBusy = (model) => model.state === "unparsed" || ["queued", "running"].includes(statusOf(model));

const row = (model) => [
  h(
    "div.model",
    h("div.row", h("a", { href: at`/models/${model.name}` }, model.name), stateBadge(model)),
    model.description && h("small", { title: model.description }, model.description),
    model.problem && h("pre.complaint", model.problem),
  ),
  lastRun(model),
  trend(model.trend),
  model.schedule ?? quiet(["broken", "deleted"].includes(model.state) ? "–" : "Manual"),
  model.next_run ? time(model.next_run) : quiet("–"),
  h("div.actions", runButton(model), mayEdit(model) && editLink(model.name)),
];

const listed = (models) => table(["Model", "Last run", "Records", "Schedule", "Next run", ""], models.map(row));

function matches(model, filter) {
  const text = [model.name, model.description, model.state, statusOf(model)].join(" ").toLowerCase();
  return filter
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

const welcome = (mayCreate) =>
  empty(
    h("h2", mayCreate ? "No models yet" : "No models that you may see"),
    mayCreate && h("p", "A model says what to take from a site. Open a page, point at what you want, and run it."),
    mayCreate && h("a.button.primary", { href: at`/editor` }, "Make your first model"),
  );

export default async function show(main) {
  let known;
  const [total, creator, list] = [
    h("span.quiet.grow"),
    h("a.button.primary", { href: at`/editor` }, "New model"),
    h("div"),
  ];
  const filter = h("input", {
    type: "search",
    placeholder: "Filter by name or status",
    "aria-label": "Filter",
    oninput: draw,
  });

  function draw() {
    const found = known.models.filter((model) => matches(model, filter.value));
    const present = found.filter((model) => model.state !== "deleted");
    const deleted = found.filter((model) => model.state === "deleted");
    const nothing = filter.value
      ? !found.length && empty(`No model matches “${filter.value}”.`)
      : welcome(known.may_create);
    fill(total, present.length > 0 && count(present.length));
    creator.hidden = !known.may_create;
    filter.hidden = !known.models.length;
    fill(
      list,
      present.length ? listed(present) : nothing,
      deleted.length > 0 && [h("h2", "Deleted, with their history"), listed(deleted)],
    );
  }

  await follow(
    () => get(at`/api/models`),
    (answer) => {
      known = answer;
      draw();
    },
    ({ models }) => (models.some(isBusy) ? 3 : 10),
  );
  fill(main, h("div.heading.row", h("h1", "Models"), total, filter, creator), list);
}
