// Loads the archive of a run into a corpus.
import { at } from "../api.js";
import { clock } from "../clock.js";
import { runJob } from "../jobs.js";
import { notice } from "../operations/parts.js";
import { ask, count, fill, h, labelled, problem } from "../widgets.js";

const TITLE = "Load a run";
const CLOCK = clock({ dateStyle: "medium", timeStyle: "short" });
const NONE_ARCHIVED =
  "No finished run has an archive. Edit a model, tick “Archive what each run sees” under Settings, All other " +
  "settings, and run it.";
const NAME = {
  pattern: "[\\p{L}\\p{N}_][\\p{L}\\p{N}_.\\-]*",
  maxlength: 100,
  title: "Letters, digits, dots, - and _",
};

function runOption({ id, model, status, started_at }) {
  const facts = [model, CLOCK.format(new Date(started_at)), status !== "success" && status];
  return h("option", { value: id }, facts.filter(Boolean).join(" · "));
}

/** Resolves to the `run` and the `corpus` that the user chose, or to null. */
export function askWhatToLoad({ runs, may_load }, corpora) {
  if (!may_load || !runs.length) {
    const why = may_load ? NONE_ARCHIVED : "Loading a run takes the right to edit every model.";
    return ask(TITLE, h("p", why), { cancellable: false, submit: () => null });
  }
  const run = h("select", { name: "run" }, runs.map(runOption));
  const corpus = h("input", { name: "corpus", list: "corpora", required: true, value: runs[0].model, ...NAME });
  // Until the user names the corpus, it is named after the model.
  run.onchange = () => corpus.setAttribute("value", runs[run.selectedIndex].model);
  const known = h(
    "datalist",
    { id: "corpora" },
    corpora.map((name) => h("option", name)),
  );
  const hint = "A new name makes a corpus. An existing one gains the run's pages.";
  const earlier = h(
    "div",
    h("label.inline", h("input", { type: "checkbox", name: "with_earlier" }), "With its model's earlier runs"),
    h("small", "A news robot's run has only the articles that were new to it."),
  );
  const fields = [labelled("Run", run), earlier, labelled("Into the corpus", corpus, hint), known];
  return ask(TITLE, fields, { confirm: "Load" });
}

function outcome(corpus, { pages, summary, troubles, different_pages: different }) {
  const lost = troubles.map((trouble) => h("li", trouble));
  if (lost.length) return notice("bad", [h("strong", `Not all of the run is in ${corpus}: `), summary, h("ul", lost)]);
  if (!pages) return notice("doubtful", `The run's archive holds no HTML page, so ${corpus} has gained none.`);
  const size = `Without copies and error pages, the corpus now has ${count(different, "page")}.`;
  return notice("good", [h("strong", `Loaded into ${corpus}: `), `${summary}. `, size]);
}

/** Shows the progress in `place`, and then how it went. */
export async function loadRun(place, { corpus, ...runs }) {
  try {
    const loaded = await runJob(place, at`/api/corpora/${corpus}/runs`, runs, `Loading the run into ${corpus}…`);
    fill(
      place,
      loaded ? outcome(corpus, loaded) : notice("doubtful", "Stopped. Load the run again to have all of it."),
    );
  } catch (error) {
    fill(place, problem(error));
  }
}
