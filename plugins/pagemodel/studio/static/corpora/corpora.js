// Asks a corpus one question at a time.
import { at, get, query } from "../api.js";
import { replaceAddress } from "../outer_links.js";
import { button, empty, fill, h, labelled, problem, region } from "../widgets.js";
import { answerTable } from "./answers.js";
import { askWhatToLoad, loadRun } from "./loading.js";

const options = (names, chosen) => names.map((name) => h("option", { selected: name === chosen }, name));
const by = (...names) => labelled("By", h("select", { name: "by" }, options(names)));
const text = (name, label, placeholder, required = true) =>
  h("div.grow", labelled(label, h("input", { name, placeholder, required })));

const BAD_QUESTION = 400;

const QUESTIONS = {
  pages: {
    label: "Which pages does it have?",
    about: "All pages of the corpus, or those whose title or text has a word or phrase.",
    controls: () => text("phrase", "With a word or phrase", "Empty: all", false),
    title: ({ phrase }) => (phrase ? `Pages with “${phrase}”` : "Pages"),
  },
  ranks: {
    label: "Which sites are linked to most?",
    about: "Which sites the links point to most, by PageRank and harmonic centrality.",
    controls: () => by("host", "domain"),
    title: (values) => `Ranks by ${values.by}`,
  },
  technologies: {
    label: "What are the sites built with?",
    about: "The servers, frameworks and trackers that the pages show.",
    controls: () => by("technology", "domain", "page"),
    title: (values) => (values.by === "technology" ? "Technologies" : `Technologies by ${values.by}`),
  },
  backlinks: {
    label: "Who links to a page or site?",
    ifNone: "Nothing was found. A site's links to itself count only if you give a page's whole address.",
    about: "Who links to a page, or from elsewhere to a site.",
    controls: () => text("target", "A URL or a domain"),
    title: (values) => `Links to ${values.target}`,
  },
  similar: {
    label: "What is like a page?",
    about: "The pages or domains whose words are most like those of one page.",
    controls: () => [
      text("url", "A page of the corpus"),
      by("page", "domain"),
      labelled("Language", h("input", { name: "language", placeholder: "such as de", size: 8 })),
    ],
    title: (values) => `Most like ${values.url}`,
  },
  sql: {
    label: "A query of my own, in SQL",
    about: "One SELECT in DuckDB's SQL, over the tables pages and links.",
    controls: () => text("query", "Query", "select language, count(*) from pages group by all"),
    title: (values) => h("code", values.query),
  },
};

/** It names its question, as the form may be typed in while it stays. */
async function answer(corpus, question, values) {
  const { title, ifNone } = QUESTIONS[question];
  const exact = question === "sql";
  try {
    const given = await get(at`/api/corpora/${corpus}/${question}` + query(values));
    return [h("h2.asked", title(values)), answerTable(given, { exact, ifNone })];
  } catch (error) {
    if (error.status !== BAD_QUESTION) throw error;
    // Trying again would not help. DuckDB points at a mistake from the line below it.
    return exact ? h("pre.state.problem", { role: "alert" }, error.message) : problem(error);
  }
}

/** Puts the corpus into the screen's address, so that a reload does not ask another one. */
const remember = (corpus) => replaceAddress(query({ corpus }));

function questionForm(names, chosen) {
  const corpus = h("select", { id: "corpus" }, options(names, chosen));
  const offers = Object.entries(QUESTIONS).map(([value, { label }]) => h("option", { value }, label));
  const question = h("select", { id: "question" }, offers);
  const details = h("div.row");
  const results = h("div");
  const showResults = region(results);
  // Through the region, so that an answer which is still on its way is dropped too.
  const dropAnswer = () => showResults(async () => h("p.quiet", QUESTIONS[question.value].about), "…");
  const showControls = () => {
    fill(details, QUESTIONS[question.value].controls());
    details.classList.toggle("grow", Boolean(details.querySelector(".grow")));
  };
  const onchange = ({ target }) => {
    if (target === question) showControls();
    if (target === corpus) remember(corpus.value);
    if (target.matches("select")) dropAnswer();
  };
  const onsubmit = (event) => {
    event.preventDefault();
    const values = Object.fromEntries([...new FormData(event.target)].filter(([, given]) => given));
    showResults(() => answer(corpus.value, question.value, values), "Reading the corpus…");
  };
  showControls();
  dropAnswer();
  const controls = [labelled("Corpus", corpus), labelled("Question", question), details, h("button.primary", "Ask")];
  return [h("form.row.question", { onchange, onsubmit }, controls), results];
}

function noCorpus() {
  const how = h(
    "p",
    "Load a run that has an archive, or other archives with ",
    h("code", "pagemodel corpus load"),
    ".",
  );
  return h("div.card", empty(h("p", "There is no corpus yet."), how));
}

export default async function show(main) {
  const progress = h("div");
  const questions = h("div");
  let names;
  const showQuestions = async (chosen) => {
    names = await get(at`/api/corpora`);
    fill(questions, names.length ? questionForm(names, chosen) : noCorpus());
  };
  const load = async (wanted) => {
    if (!wanted) return;
    loader.disabled = true;
    remember(wanted.corpus);
    await loadRun(progress, wanted);
    loader.disabled = false;
    await showQuestions(wanted.corpus).catch((error) => fill(questions, problem(error)));
  };
  const loader = button("Load a run…", async () => {
    const archived = await get(at`/api/archived-runs`);
    void askWhatToLoad(archived, names).then(load);
  });
  await showQuestions(new URLSearchParams(location.search).get("corpus"));
  const title = h("div.grow", h("h1", "Corpora"), h("p.quiet", "Pages and links from web archives."));
  fill(main, h("div.heading.row", title, loader), progress, questions);
}
