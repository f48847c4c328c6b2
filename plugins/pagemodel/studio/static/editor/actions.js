// The bar under the page: what is selected, and what can be done with it.
import { ask, button, count, fill, h, labelled, toast } from "../widgets.js";
import { askForPassword } from "./passwords.js";

const SHOWN_AT_ONCE = 3;
const HOW_TO_BEGIN = "Click a value that you want, a button, or the link to the next page.";
const HOW_TO_CORRECT = "Click an outlined one to leave it out, or a missed one to add it.";

export class Actions {
  element = h("div.actions");
  #hint = h("p.note.quiet");
  #usualHint = ""; // that of the first offer
  #first = null;
  #pageOffers = [];
  url = null;

  constructor(link, draft) {
    this.link = link;
    this.draft = draft;
    link.on("selection", (selection) => this.#show(selection));
    link.on("edit", ({ remark }) => remark && toast(remark));
    addEventListener("keydown", (event) => {
      if (event.target.closest("input, textarea, select, dialog")) return;
      if (event.key === "Escape") link.send({ do: "select", css: "" });
      if (event.key === "Enter" && !event.target.closest("button, a, summary")) {
        event.preventDefault(); // or it would also send the form that this may open
        this.#first?.click();
      }
    });
  }

  onPage(url, offers = []) {
    [this.url, this.#pageOffers] = [url, offers];
    this.#show({ count: 0 });
  }

  async take(offer) {
    const values = offer.asks ? await this.#ask(offer) : {};
    if (values) this.link.send({ do: "act", action: offer.action, values });
  }

  #button(offer, kind) {
    const explain = () => fill(this.#hint, offer.hint ?? "");
    const rest = () => fill(this.#hint, this.#usualHint);
    const events = { onpointerenter: explain, onfocus: explain, onpointerleave: rest, onblur: rest };
    return button(offer.label, () => this.take(offer), { kind, ...events });
  }

  /** The rarer offers, each with what it does. */
  #menu(offers) {
    const entry = (offer) => button([offer.label, h("small", offer.hint)], () => this.take(offer));
    return offers.length > 0 && h("details.menu", h("summary.button", "Other…"), h("div.card", offers.map(entry)));
  }

  #show(selection) {
    this.#first = null;
    if (selection.count) return this.#showSelection(selection);
    const offers = this.#pageOffers.map((offer) => this.#button(offer));
    this.#hint.textContent = this.#usualHint = "";
    fill(this.element, h("div.row", h("span.quiet.grow", offers.length ? HOW_TO_BEGIN : ""), offers), this.#hint);
  }

  #showSelection({ offers, notes, text, css, count: number }) {
    const buttons = offers.slice(0, SHOWN_AT_ONCE).map((offer, n) => this.#button(offer, n ? "plain" : "primary"));
    this.#first = buttons[0];
    this.#first?.append(h("kbd", { "aria-hidden": "true" }, "↵"));
    this.#hint.textContent = this.#usualHint = offers[0]?.hint ?? "This cannot be used here. Click something else.";
    const selector = h("input.grow.selector", { value: css, "aria-label": "Selector", spellcheck: "false" });
    selector.onchange = () => this.link.send({ do: "select", css: selector.value });
    const said = notes.map((note) => h(note.is_warning ? "p.note.warning" : "p.note", { role: "status" }, note.text));
    fill(
      this.element,
      h(
        "div.row.selection",
        h("strong", `${count(number)} selected`),
        h("span.quiet.grow.value.no-selector", number > 1 ? HOW_TO_CORRECT : text),
        selector,
        button("Wider", () => this.link.send({ do: "widen" }), { title: "Select what is around these" }),
        button("Clear", () => this.link.send({ do: "select", css: "" }), { title: "Esc" }),
      ),
      h("div.row", buttons, this.#menu(offers.slice(SHOWN_AT_ONCE))),
      said.length ? said : this.#hint,
    );
  }

  #ask({ asks, options }) {
    const enter = h("label.inline", h("input", { type: "checkbox", name: "enter" }), "Then press Enter");
    if (asks === "text") {
      const hint = `To type each of the model's inputs in turn, write \${input}.`;
      return ask("Type", [labelled("Text", h("input", { name: "value" }), hint), enter], { confirm: "Type" });
    }
    if (asks === "option") {
      const list = h("select", { name: "value" }, ...options.map((option) => h("option", option)));
      return ask("Choose", labelled("Option", list), { confirm: "Choose" });
    }
    return askForPassword(this.draft, this.url, asks === "password" && enter);
  }
}
