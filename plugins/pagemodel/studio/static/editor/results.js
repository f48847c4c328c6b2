// The records so far, whether they are all that the list has, and the variables of the branch that is previewed.
import { button, count, empty, fill, focusKeeper, h, recordsTable, value } from "../widgets.js";
import { sequenceAt } from "./draft.js";
import { withoutSelectors } from "./sentences.js";

const [PAGES_AT_A_TIME, MOST_PAGES] = [4, 500];
const HOW_TO_BEGIN = "None yet. Choose Suggest, or click what you want on the page.";
const SIGNS = { whole: "✓ ", short: "⚠ " };

export class Results extends EventTarget {
  element = h("section.results", { "aria-label": "Records" });
  variables = h("details.variables");
  records = [];
  shortfall = null; // the verdict's words, if only a part of the list is read

  /** `readPages` asks for the records of that many pages, and `refit` follows a new pager. */
  constructor(draft, { readPages, refit }) {
    super();
    this.draft = draft;
    this.readPages = readPages;
    this.refit = refit;
    this.show({});
  }

  show(state) {
    const { records = [], record_count = 0, variables = {} } = state;
    this.records = records;
    this.shortfall = state.verdict?.standing === "short" ? state.verdict.text : null;
    this.dispatchEvent(new Event("change"));
    const shown = records.length < record_count ? `, the first ${count(records.length)} shown` : "";
    const total = record_count > 0 && h("span.quiet", count(record_count, "record") + shown);
    const table = records.length > 0 && recordsTable(records);
    const refocus = this.element.contains(document.activeElement) ? focusKeeper() : null;
    fill(
      this.element,
      h("div.row", h("h2", "Records so far"), total, this.#morePages(state)),
      this.#verdict(state),
      this.#troubles(state),
      table || (!state.failure_count && empty(state.url && !state.problem ? HOW_TO_BEGIN : "None yet.")),
    );
    refocus?.();
    const rows = Object.entries(variables).map(([name, given]) => [h("dt", name), h("dd", value(given))]);
    fill(this.variables, h("summary", "Values at this step"), rows.length ? h("dl", rows) : h("p.quiet", "None yet."));
  }

  #morePages({ has_other_pages, has_pager, verdict, pages, record_count }) {
    if (!has_other_pages || !record_count || pages >= MOST_PAGES) return null;
    const goesOn = has_pager && verdict?.standing === "open";
    return [
      button("Preview more pages", () => this.readPages(Math.min(pages + PAGES_AT_A_TIME, MOST_PAGES))),
      goesOn && button("Preview all pages", () => this.readPages(MOST_PAGES)),
    ];
  }

  #verdict({ verdict }) {
    if (!verdict) return null;
    const { standing, text, remedy } = verdict;
    const label = remedy?.paginate.scroll ? "Add a scrolling step" : "Add a step for all pages";
    return h(
      "div.row.verdict",
      { "data-standing": standing, role: "status" },
      h("p", h("span", { "aria-hidden": "true" }, SIGNS[standing]), withoutSelectors(text, this.draft.state.data)),
      remedy && button(label, () => this.#addPager(remedy), { kind: "primary" }),
    );
  }

  async #addPager({ before, paginate }) {
    await this.draft.change((data) => {
      sequenceAt(data, before.slice(0, -1)).splice(before.at(-1), 0, { paginate });
      const { place } = this.draft.state;
      const depth = before.length - 1;
      return place.length > depth ? place.with(depth, place[depth] + 1) : place;
    });
    this.refit();
  }

  #troubles({ failures = [], failure_count = 0, warnings = [], verdict }) {
    const plain = (lines) => withoutSelectors(lines.join("\n"), this.draft.state.data);
    const failing = `A run would fail on ${count(failure_count)} of these:`;
    return [
      failure_count > 0 && h("p.trouble", { role: "alert", tabindex: 0 }, plain([failing, ...failures])),
      verdict?.left_out && h("p.trouble.mild", { tabindex: 0 }, verdict.left_out),
      warnings.length > 0 && h("p.trouble.mild", { tabindex: 0 }, plain(warnings)),
    ];
  }
}
