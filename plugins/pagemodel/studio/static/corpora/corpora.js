// Asks a corpus one question at a time.
import { at, get } from "../api.js";
import { query, region } from "../inspection/parts.js";
import { count, empty, fill, h, labelled, recordsTable } from "../widgets.js";

const options = (names) => names.map((name) => h("option", name));
const by = (...names) => labelled("By", h("select", { name: "by" }, options(names)));
const text = (name, label, placeholder) =>
  h("div.grow", labelled(label, h("input", { name, placeholder, required: true })));

const QUESTIONS = {
  ranks: () => by("host", "domain"),
  technologies: () => by("technology", "domain", "page"),
  backlinks: () => text("target", "A URL or a domain"),
  similar: () => [
    text("url", "A page of the corpus"),
    by("page", "domain"),
    labelled("Language", h("input", { name: "language", placeholder: "such as de", size: 8 })),
  ],
  sql: () => text("query", "Query", "select language, count(*) from pages group by all"),
};

// A score needs no 17 digits. The numbers of a query stay as they are.
const short = (given) => (typeof given === "number" && !Number.isInteger(given) ? Number(given.toPrecision(4)) : given);
const shortened = (row) => Object.fromEntries(Object.entries(row).map(([name, given]) => [name, short(given)]));

async function answer(corpus, question, values) {
  const { rows, has_more, remarks } = await get(at`/api/corpora/${corpus}/${question}` + query(values));
  const size = has_more
    ? `The first ${count(rows.length, "row")}. The command line gives all.`
    : count(rows.length, "row");
  const shown = question === "sql" ? rows : rows.map(shortened);
  return [
    remarks.map((remark) => h("p.quiet", remark)),
    rows.length ? [h("p.quiet", size), recordsTable(shown)] : h("div.card", empty("Nothing was found.")),
  ];
}

export default async function show(main) {
  const names = await get(at`/api/corpora`);
  if (!names.length) {
    const how = h("p", "Make one with ", h("code", "pagemodel corpus load"), ", or the DAG pagemodel-corpus-load.");
    return fill(main, h("h1", "Corpora"), h("p"), h("div.card", empty(h("p", "There is no corpus yet."), how)));
  }
  const corpus = h("select", options(names));
  const question = h("select", { id: "question" }, options(Object.keys(QUESTIONS)));
  const [details, results] = [h("div.row"), h("div")];
  const showResults = region(results);
  question.onchange = () => {
    fill(results);
    fill(details, QUESTIONS[question.value]());
    details.classList.toggle("grow", Boolean(details.querySelector(".grow")));
  };
  question.onchange();
  const onsubmit = (event) => {
    event.preventDefault();
    const values = Object.fromEntries([...new FormData(event.target)].filter(([, given]) => given));
    showResults(() => answer(corpus.value, question.value, values), "Reading the corpus…");
  };
  const form = h(
    "form.row.question",
    { onsubmit },
    labelled("Corpus", corpus),
    labelled("Question", question),
    details,
    h("button.primary", "Ask"),
  );
  fill(main, h("h1", "Corpora"), h("p.quiet", "Pages and links from web archives."), form, results);
}
