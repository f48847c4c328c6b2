// The bar under the page: what is selected, and what can be done with it.
import { at, call } from "../api.js";
import { ask, button, count, fill, h, labelled } from "../widgets.js";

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
    const suggested = `${new URL(this.url).hostname.replace(/^www\./, "")}_password`.replace(/\W/g, "_");
    const password = h("input", { name: "password", type: "password", autocomplete: "new-password" });
    const name = h("input", { name: "name", value: suggested.replace(/^(?![a-z])/i, "site_"), required: true });
    const fields = [
      asks === "login" && labelled("User name", h("input", { name: "user", autocomplete: "off" })),
      labelled("Password", password, "Leave it empty to use a secret that is stored already."),
      labelled("Stored as the secret", name, "The model holds only this name. The password goes to this site alone."),
      asks === "password" && enter,
    ];
    const submit = async ({ password: value, name, ...rest }) => {
      if (value) await call("POST", at`/api/secrets`, { model: this.draft.name, name, value, url: this.url });
      return { ...rest, value: `\${secret.${name}}` };
    };
    return ask(asks === "login" ? "Log in" : "Type a password", fields, { confirm: "Continue", submit });
  }
}
