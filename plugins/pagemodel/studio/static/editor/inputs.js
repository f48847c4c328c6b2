// The values that a model runs for: typed, pasted from a spreadsheet, or uploaded.
import { at, call } from "../api.js";
import { ask, button, count, fill, h, labelled, table, value } from "../widgets.js";
import { checkbox, choice, listed, setAt, ticked } from "./controls.js";
import { columnsOf, Places } from "./input_places.js";
import { isMapping } from "./yaml.js";

const LARGEST_MB = 10;
const PAUSE_MS = 250; // after a key, before the text is read again
const NOT_STORED = { file: "inputs/new.csv" };
const NONE = { count: 0, headings: [], rows: [], notes: [], sheets: [] };

const fitsALine = (given) => given != null && !isMapping(given) && !/[\t\r\n]/.test(given);

function sourceInWords(source) {
  if (source?.file) return `the file ${source.file}`;
  if (source?.model) return `the records of ${source.model}`;
  if (source?.keywords) return `the keywords of ${source.keywords}`;
  return source?.sql ? "a database query" : "the model's own text";
}

function preview({ count: total, headings, rows, notes, problem }) {
  const shown = rows.length < total ? `, of which these are the first ${rows.length}` : "";
  const cells = rows.map((row) => row.map((cell) => value(cell)));
  return [
    problem && h("p.complaint", problem),
    !problem && h("strong", total ? count(total, "input") + shown : "No inputs: the steps run once."),
    notes.map((note) => h("p.note", note)),
    total > 0 && table(headings.length ? headings : ["Input"], cells),
  ];
}

/** The controls that give new inputs, and say how to read them. */
class Source {
  #text = h("textarea", { name: "values", rows: 4, wrap: "off", spellcheck: "false", autofocus: true });
  #file = h("input", { name: "sheet_file", type: "file", accept: ".csv,.tsv,.txt,.xlsx" });
  #headings = checkbox("has_headings");
  #column = h("input", { name: "column" });
  #sheets = h("div");
  #options = h("div.beside", { hidden: true });
  #typedAtFirst;
  #isCleared = false;
  #reading = {};

  constructor(given, onChange) {
    const isTyped = given.every(fitsALine);
    if (isTyped) this.#text.value = given.join("\n");
    this.#typedAtFirst = this.#text.value;
    const typing = labelled("Type one on each line, or paste columns from a spreadsheet", this.#text);
    const startAnew = () => {
      this.#reading = {};
      this.#column.value = "";
      typing.hidden = Boolean(this.#upload);
      onChange();
    };
    const clear = button("Clear", () => {
      this.#text.value = "";
      this.#file.value = "";
      this.#isCleared = true;
      startAnew();
    });
    let timer;
    this.#text.oninput = () => {
      clearTimeout(timer);
      timer = setTimeout(onChange, PAUSE_MS);
    };
    this.#file.onchange = startAnew;
    this.#options.onchange = ({ target }) => {
      this.#reading[target.name] = target.type === "checkbox" ? target.checked : target.value;
      onChange();
    };
    const sources = [...new Set(given.map(sourceInWords))].join(" and ");
    this.element = [
      !isTyped && h("p", `They come from ${sources}. What you give here takes the place of that.`),
      typing,
      h("div.upload", labelled("Upload a sheet", this.#file, `CSV or Excel, of up to ${LARGEST_MB} MB`), clear),
      this.#options,
    ];
    const byHeading = labelled("A column's heading", this.#column, "Finds the row of headings, where that is in doubt");
    fill(this.#options, this.#sheets, ticked(this.#headings, "The first row holds headings"), byHeading);
  }

  get #upload() {
    return this.#file.files[0];
  }

  get isChanged() {
    return this.#isCleared || Boolean(this.#upload) || this.#text.value !== this.#typedAtFirst;
  }

  get isEmpty() {
    return !this.#upload && !this.#text.value.trim();
  }

  async sendTo(url, draft) {
    const body = this.#upload ?? new Blob([this.#text.value]);
    if (body.size > LARGEST_MB * 2 ** 20) {
      throw new Error(`A sheet may have ${LARGEST_MB} MB. Remove the columns that you don't need.`);
    }
    return call("POST", url + draft.query({ file: this.#upload?.name, ...this.#reading }), body);
  }

  showOptions({ headings, sheets, notes, problem }) {
    this.#options.hidden = !this.isChanged || this.isEmpty;
    this.#headings.checked = this.#reading.has_headings ?? headings.length > 0;
    this.#column.parentElement.hidden = !problem && !(notes.length && headings.length) && !this.#column.value;
    if (this.#reading.sheet) return; // its list is there, and has the focus
    const names = sheets.map((name) => [name, name]);
    fill(this.#sheets, labelled("Sheet", choice("sheet", names)));
    this.#sheets.hidden = sheets.length < 2;
  }
}

export async function editInputs(draft) {
  const inputsOf = ({ text }, headings) => call("POST", at`/api/drafts/inputs`, { ...draft.asSent, text, headings });
  const current = await inputsOf(draft.state);
  const currentColumns = columnsOf(current.headings, current.rows);
  const places = new Places(draft.state.data, currentColumns);
  const shown = h("div.inputs", { "aria-live": "polite" }, preview(current));
  let serial = 0;

  const read = async () => {
    if (!source.isChanged) return current;
    if (source.isEmpty) return NONE;
    return source.sendTo(at`/api/sheets/preview`, draft).catch((error) => ({ ...NONE, problem: error.message }));
  };
  const refresh = async () => {
    const own = ++serial;
    const inputs = await read();
    if (own !== serial) return inputs;
    fill(shown, preview(inputs));
    source.showOptions(inputs);
    const headings = inputs.headings.length > 1 ? inputs.headings : []; // one column is kept as plain values
    places.show(inputs === current ? currentColumns : columnsOf(headings, inputs.rows), { areNew: inputs !== current });
    return inputs;
  };
  const source = new Source(listed(draft.state.data.input), refresh);

  const triedWith = (input) =>
    draft.tried((data) => {
      places.write(data);
      if (source.isChanged) setAt(data, ["input"], input);
    });
  const requireFit = async (tried, headings) => {
    const { problem } = await inputsOf(tried, headings);
    if (problem && !tried.problems.length) throw new Error(problem);
  };
  const submit = async () => {
    const { headings, problem } = await refresh();
    if (source.isChanged && !source.isEmpty) {
      if (problem) throw new Error(problem);
      await requireFit(await triedWith(NOT_STORED), headings); // first, so that a refusal leaves no file behind
      const { input } = await source.sendTo(at`/api/sheets`, draft);
      return draft.adopt(await triedWith(input));
    }
    const tried = await triedWith(undefined);
    if (tried.text === draft.state.text) return;
    await requireFit(tried);
    await draft.adopt(tried);
  };
  const about = h("p.quiet", "The steps run once for each input, such as a town, a search word or an address.");
  return ask("Inputs", [about, source.element, shown, places.element], { confirm: "Apply", submit });
}
