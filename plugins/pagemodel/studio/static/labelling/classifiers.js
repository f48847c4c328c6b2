// The classifiers: trains one from the labels, and says how good each is.
import { at, call, get } from "../api.js";
import { runJob } from "../jobs.js";
import { notice } from "../operations/parts.js";
import { ask, button, count, fill, h, labelled, problem, table, time, withCode } from "../widgets.js";

const FEWEST_SITES = 6;
const FAIR_TEST = { sites: 3, content: 100 }; // below which the figures are called rough
const HOW_TO_CHOOSE =
  "To use it, edit a model, add the step “Go through the blocks of content” or change it, and choose it there.";

const share = (part, whole) =>
  whole ? [h("b", `${Math.floor((100 * part) / whole)}%`), " ", h("small", `${count(part)} of ${count(whole)}`)] : "–";

function verdict({ own, default: usual, content }) {
  const mistakes = ({ kept, rightly_kept: right }) => kept - right + (content - right);
  const compared = `${count(mistakes(own), "mistake")}, where the default made ${count(mistakes(usual))}.`;
  if (mistakes(own) < mistakes(usual)) return notice("good", `It did better than the default: ${compared}`);
  const advice = mistakes(usual)
    ? "Label more sites, or keep the default."
    : "If you accepted the default's guesses unread, correct them first. Otherwise keep the default.";
  return notice("doubtful", `It did no better than the default: ${compared} ${advice}`);
}

function inWords(figures) {
  const { sites, blocks, test_sites: testSites, test_blocks: testBlocks, content } = figures;
  const tallies = [figures.own, figures.default];
  const rows = [
    ["How much of what it keeps is content", ...tallies.map((one) => share(one.rightly_kept, one.kept))],
    ["How much of the content it finds", ...tallies.map((one) => share(one.rightly_kept, content))],
  ];
  const isRough = testSites < FAIR_TEST.sites || content < FAIR_TEST.content;
  return [
    verdict(figures),
    table(["On sites that it had not seen", "This one", "The default"], rows),
    h(
      "p.quiet",
      `The test was on ${count(testBlocks, "block")} of ${count(testSites, "site")}`,
      isRough ? ", which is so little that these figures are rough. " : ". ",
      `After it, the classifier learned from all ${count(blocks, "block")} of ${count(sites, "site")}.`,
    ),
  ];
}

const editorLinks = (models) =>
  models.map((model, n) => [n > 0 && ", ", h("a", { href: at`/editor?model=${model}` }, model)]);

function card({ name, saved_at: savedAt, figures, problem: fault, models }, actions) {
  const unmeasured = h("p.quiet", "It was not trained here, so its figures are not known.");
  return h(
    "article.card.classifier",
    h("div.row", h("h3", name), h("small.grow", time(savedAt)), actions),
    fault && notice("bad", withCode(fault)),
    !fault && (figures ? inWords(figures) : unmeasured),
    h("p", models.length ? ["Used by ", editorLinks(models), "."] : ["No model uses it. ", !fault && HOW_TO_CHOOSE]),
  );
}

function askForName(taken) {
  const title = "Letters, digits, _ and -";
  const input = h("input", { name: "name", required: true, pattern: "[\\w\\-]+", title, maxlength: 100 });
  const about = h("p", "It learns from every label. Some sites are set aside first, to test it on.");
  const submit = ({ name }) => {
    if (taken.includes(name)) throw new Error(`There is a classifier named ${name} already. Choose another name.`);
    return name;
  };
  const fields = [about, labelled("Name", input, title)];
  return ask("Train a classifier", fields, { confirm: "Train", submit });
}

function mayReplace({ name, models }) {
  const effect = models.length > 0 && ` From their next run, these models use the new one: ${models.join(", ")}.`;
  const about = h("p", "It learns from the labels as they are now, and the present one is lost.", effect);
  return ask(`Train ${name} again?`, about, { confirm: "Train again" });
}

function remove({ name }) {
  const submit = () => call("DELETE", at`/api/classifiers/${name}`).then(() => true);
  return ask(`Delete ${name}?`, h("p", "The labels stay."), { confirm: "Delete", kind: "danger", submit });
}

/** Fills the section. `sites` counts those that have labels, and `onChange` is given the names that can be used. */
export async function showClassifiers(section, { sites, mayEdit, onChange }, remark) {
  const { classifiers, on_default: onDefault } = await get(at`/api/classifiers`);
  const state = h("div", remark);
  const disabled = sites < FEWEST_SITES;

  async function train(name, replace) {
    const buttons = section.querySelectorAll("button");
    for (const one of buttons) one.disabled = true;
    state.scrollIntoView({ block: "nearest" });
    let outcome = null;
    try {
      const trained = await runJob(state, at`/api/classifiers`, { name, replace }, `Training ${name}…`);
      if (trained) outcome = trainedNotice(name, trained);
    } catch (error) {
      outcome = problem(error);
    }
    await changed(outcome);
  }
  const changed = (outcome) => showClassifiers(section, { sites, mayEdit, onChange }, outcome);

  const actions = (classifier) => [
    button("Train again…", async () => (await mayReplace(classifier)) && train(classifier.name, true), { disabled }),
    button("Delete…", async () => (await remove(classifier)) && changed()),
  ];
  const trainNew = async () => {
    const name = await askForName(classifiers.map((one) => one.name));
    if (name) await train(name, false);
  };
  const newestFirst = classifiers.toSorted((one, other) => Date.parse(other.saved_at) - Date.parse(one.saved_at));
  const needed = disabled && ` Training needs ${FEWEST_SITES}, so that some can be set aside to test on.`;
  fill(
    section,
    h("div.row", h("h2.grow", "Classifiers"), mayEdit && button("Train a classifier…", trainNew, { disabled })),
    h("p.quiet", `Sites with labels: ${count(sites)}.`, needed),
    state,
    newestFirst.map((one) => card(one, mayEdit && actions(one))),
    onDefault.length > 0 && h("p", "The default classifier is used by ", editorLinks(onDefault), "."),
  );
  onChange(classifiers.filter((one) => !one.problem).map((one) => one.name));
}

function trainedNotice(name, { outdated_pages: outdated }) {
  const leftOut = outdated > 0 && ` Left out, as an older release opened them: ${count(outdated, "page")}.`;
  return h("p", { role: "status" }, `${name} is trained and saved.`, leftOut);
}
