// A field in plain words, beside what it makes of the page's values as one types.
import { ask, button, count, fill, h, labelled, loading, table, value } from "../widgets.js";
import * as controls from "./field_controls.js";
import { editedField, editField, spelledOut } from "./forms.js";
import { withoutSelectors } from "./sentences.js";

const TYPING_MS = 200;
const [MOST_SHOWN, MOST_TRANSLATED] = [12, 20];
const CLEANING = ["replace", "regex", "split", "map", "join"];

/** Gives the keys with the changes of those controls that were touched. */
function reader(keys, parts) {
  const untouched = parts.map((part) => JSON.stringify(part.read()));
  return () => {
    const changes = parts.map((part) => part.read()).filter((read, n) => JSON.stringify(read) !== untouched[n]);
    const entries = Object.entries(Object.assign({ ...keys }, ...changes));
    return Object.fromEntries(entries.filter(([, given]) => given !== undefined));
  };
}

/** Equal rows are shown once, and those that fail or end up empty come first. */
function telling(rows) {
  const distinct = [...new Map(rows.map((row) => [JSON.stringify(row), row])).values()];
  const rank = (row) => (row.problem ? 0 : 1) + (row.after == null ? 0 : 1);
  return distinct.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_SHOWN);
}

export class FieldPanel {
  #serial = 0;
  #rows = [];
  #values = null;

  constructor(link, draft, forms) {
    this.link = link;
    this.draft = draft;
    this.forms = forms;
    link.on("cleaned", (answer) => answer.serial === this.#serial && this.#show(answer));
  }

  /**
   * `field` has `name`, `spec`, `isColumn` and the names that are `earlier`, and functions that `write` a name and a
   * spec into a draft's data, `save` them, and `pointAgain` and `remove`, where those can be done.
   */
  async open(field) {
    const form = field.isColumn ? { short: "heading" } : this.forms.field;
    const keys = spelledOut(field.spec, form);
    const named = h("input", { name: "name", value: field.name, required: true, autofocus: true });
    const { element, read } = this.#controls(keys, field);
    const spec = () => editedField(field.spec, read(), form) ?? ".";
    let timer;
    const oninput = () => {
      clearTimeout(timer);
      timer = setTimeout(() => this.#try(field, spec()), TYPING_MS);
    };
    this.#values = h("section.values", { "aria-label": "Values on this page", "aria-live": "polite" }, loading());
    const content = h(
      "div.field-panel",
      h("div.controls", { oninput, onchange: oninput }, labelled("Name", named), element),
      this.#values,
    );
    const instead = (label, action) =>
      button(label, () => {
        content.closest("dialog").close();
        return action();
      });
    const others = h(
      "div.row",
      field.pointAgain && instead("Point again", field.pointAgain),
      !field.isColumn && instead("All settings…", () => editField(named.value, spec(), this.forms, field.save)),
      field.remove && instead("Remove the field", field.remove),
    );
    const submit = () => field.save(named.value.trim(), spec());
    const closed = ask("Field", [content, others], { confirm: "Apply", submit });
    this.#try(field, spec());
    await closed;
    clearTimeout(timer);
  }

  #controls(keys, field) {
    const types = this.forms.field.keys.find((key) => key.name === "type").options;
    const context = { ...field, types, textsOnPage: () => this.#textsOnPage() };
    const made = (...makers) => makers.map((make) => make(keys, context));
    const { absence, compute, everyMatch, join, map, part, replace, selector, split, type } = controls;
    const main = made(...("compute" in keys ? [compute] : [selector]), type, absence, everyMatch);
    const cleaning = made(replace, part, split, map, join);
    const elementsOf = (parts) => parts.map((one) => one.element);
    const open = CLEANING.some((key) => key in keys);
    const folded = h("details", { open }, h("summary", "Clean the text"), h("div.controls", elementsOf(cleaning)));
    return { element: [elementsOf(main), folded], read: reader(keys, [...main, ...cleaning]) };
  }

  /** The texts that a translation would meet. */
  #textsOnPage() {
    const texts = this.#rows.flatMap((row) => (row.problem || row.after == null ? row.before : row.after));
    return [...new Set(texts.filter((text) => text != null).map(String))].slice(0, MOST_TRANSLATED);
  }

  async #try(field, spec) {
    const serial = ++this.#serial;
    try {
      if (spec.compute === "") throw new Error("Type how it is computed.");
      const { text } = await this.draft.tried((data) => field.write(data, field.name, spec));
      this.link.send({ do: "clean", text, field: field.name, serial });
    } catch (error) {
      if (serial === this.#serial) this.#show({ problem: error.message });
    }
  }

  #show({ rows, problem }) {
    const plain = (message) =>
      withoutSelectors(message.replace(/^(field|the column) `[^`]*`:? /, ""), this.draft.state.data);
    if (problem) return fill(this.#values, h("p.trouble.mild", plain(problem)));
    this.#rows = rows;
    const failed = rows.filter((row) => row.problem).length;
    const cells = telling(rows).map((row) => [
      value(row.before),
      row.problem ? h("span.complaint", plain(row.problem)) : value(row.after),
    ]);
    const summary = failed
      ? h("p.trouble", `A run would fail on ${count(failed)} of ${count(rows.length, "item")}.`)
      : h("p.quiet", `From ${count(rows.length, "item")} on this page.`);
    fill(this.#values, summary, table(["On the page", "In the record"], cells));
  }
}
