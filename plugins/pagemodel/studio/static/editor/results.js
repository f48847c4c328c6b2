// The records so far, and the variables of the branch that is previewed.
import { button, count, empty, fill, h, recordsTable, value } from "../widgets.js";

export class Results {
  element = h("section.results", { "aria-label": "Records" });
  variables = h("section.variables");
  records = [];

  constructor(readMore) {
    this.readMore = readMore;
    this.show({});
  }

  show({ records = [], record_count = 0, failures = [], failure_count = 0, variables = {}, has_other_pages }) {
    this.records = records;
    const more = has_other_pages && record_count > 0 && button("Try more pages", this.readMore);
    const total = record_count > 0 && h("span.quiet", count(record_count, "record"));
    fill(
      this.element,
      h("div.row", h("h3", "Records so far"), total, more),
      failure_count > 0 &&
        h(
          "p.trouble",
          { role: "alert" },
          `A run would fail on ${count(failure_count)} of these:\n${failures.join("\n")}`,
        ),
      records.length ? recordsTable(records) : empty("None yet. Extract something from the page."),
    );
    const rows = Object.entries(variables).map(([name, given]) => [h("dt", name), h("dd", value(given))]);
    fill(this.variables, h("h3", "Variables"), rows.length ? h("dl", rows) : h("p.quiet", "None yet."));
  }
}
