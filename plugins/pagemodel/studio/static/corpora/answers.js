// A corpus's answer as a table that a person can read.
import { address } from "../outer_links.js";
import { count, empty, h, table, time, withCode } from "../widgets.js";

const TIME = /^\d{4}-\d\d-\d\dT[\d:.]+Z$/;
const HEADINGS = {
  url: "Page",
  target: "Links to",
  anchor: "Link text",
  nofollow: "Marked nofollow",
  captured: "Read on",
  pagerank: "PageRank",
  harmonic: "Harmonic centrality",
  linked_from: "Sites that link to it",
  exact: "Centrality is exact",
  confidence: "Confidence in %",
  similarity: "Similarity, 0 to 1",
};
const heading = (field) => HEADINGS[field] ?? field[0].toUpperCase() + field.slice(1);
const isPair = (given) => Object.keys(given).join() === "name,value";

/** Lists, and the names and values of headers, as running text. */
function inWords(given) {
  if (given == null) return "–";
  if (typeof given === "boolean") return given ? "yes" : "no";
  if (typeof given !== "object") return String(given);
  if (Array.isArray(given)) return given.map(inWords).join(given.some((one) => one instanceof Object) ? "; " : ", ");
  if (isPair(given)) return `${inWords(given.name)}: ${inWords(given.value)}`;
  return Object.entries(given)
    .map(([name, inner]) => `${name}: ${inWords(inner)}`)
    .join(", ");
}

function cell(given) {
  const text = inWords(given);
  if (given == null || !text) return h("span.quiet", "–");
  return h(
    typeof given === "number" ? "span.value.number" : "span.value",
    { title: text.slice(0, 1000) },
    address(text),
  );
}

/** A score needs no 17 digits, and a time no seconds. */
function roundedCell(given, field) {
  if (field === "captured" && TIME.test(given)) return time(given);
  const isScore = typeof given === "number" && !Number.isInteger(given);
  return cell(isScore ? Number(given.toPrecision(4)) : given);
}

/** The columns and values of a query of the user's own are `exact`. */
export function answerTable({ rows, has_more, remarks }, { exact, ifNone = "Nothing was found." }) {
  const notes = remarks.map((remark) => h("p.quiet", withCode(remark)));
  if (!rows.length) return [notes, h("div.card", empty(ifNone))];
  const size = count(rows.length, "row");
  const fields = Object.keys(rows[0]);
  const shown = exact ? cell : roundedCell;
  const cells = rows.map((row) => fields.map((field) => shown(row[field], field)));
  return [
    notes,
    h("p.quiet", has_more ? `The first ${size}. The command line gives all.` : size),
    table(exact ? fields : fields.map(heading), cells),
  ];
}
