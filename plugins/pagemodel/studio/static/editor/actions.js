// The bar under the page: what is selected, and what can be done with it.
import { ask, button, count, fill, h, labelled } from "../widgets.js";
import { askForPassword } from "./passwords.js";

const SHOWN_AT_ONCE = 4;
const HINT = "Click something on the page. One item selects its whole list.";

export class Actions {
  element = h("div.actions");
  #first = null;
  #pageOffers = [];
  url = null;

  constructor(link, draft) {
    this.link = link;
    this.draft = draft;
    link.on("selection", (selection) => this.#show(selection));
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
    return button(offer.label, () => this.take(offer), { kind });
  }

  #show(selection) {
    this.#first = null;
    if (!selection.count) {
      const offers = this.#pageOffers.map((offer) => this.#button(offer));
      return fill(this.element, h("div.row", h("span.quiet.grow", offers.length ? HINT : ""), offers));
    }
    const buttons = selection.offers.map((offer, n) => this.#button(offer, n ? "plain" : "primary"));
    this.#first = buttons[0];
    this.#first.append(h("kbd", "↵"));
    const others = h("details.menu", h("summary.button", "More"), h("div.card", buttons.slice(SHOWN_AT_ONCE)));
    const css = h("input.grow", { value: selection.css, "aria-label": "Selector", spellcheck: "false" });
    css.onchange = () => this.link.send({ do: "select", css: css.value });
    fill(
      this.element,
      h("div.row", buttons.slice(0, SHOWN_AT_ONCE), others, h("span.quiet.grow.value", selection.text)),
      h(
        "div.row",
        h(
          "strong",
          { title: "Click an outlined one to leave it out, or another to add it" },
          count(selection.count, "element"),
        ),
        css,
        button("Wider", () => this.link.send({ do: "widen" }), { title: "Select what is around these" }),
        button("Clear", () => this.link.send({ do: "select", css: "" }), { title: "Esc" }),
      ),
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
