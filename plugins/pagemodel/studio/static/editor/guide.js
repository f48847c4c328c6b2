// The line above the page: what the editor asks of the person now, or what Suggest has to say.
import { button, fill, h } from "../widgets.js";
import { withoutSelectors } from "./sentences.js";

export class Guide {
  element = h("div.guide", { role: "status", hidden: true });

  clear() {
    this.element.hidden = true;
  }

  #say(text, buttons, details = null) {
    fill(this.element, h("div.row", h("p.grow", text), buttons), details);
    this.element.hidden = false;
  }

  /** `what` is the thing to click, such as "the value for price". */
  askToPoint(what, cancel) {
    this.#say(["Click ", h("b", what), " on the page, then confirm below."], button("Cancel", cancel));
  }

  offerLogin(hasTried, logIn) {
    const text = hasTried
      ? "The page still asks for a login. The name or the password may be wrong."
      : "This page has a login form. If what you want is behind it, log in first.";
    this.#say(text, button(hasTried ? "Log in again" : "Log in", logIn, { kind: "primary" }));
  }

  reportSuggestion(suggestion, draft) {
    const dismiss = () => {
      suggestion.text = null;
      this.clear();
    };
    const { outcome, trial, doubts, isSame } = suggestion;
    const summary = `${isSame ? "Suggest would write the same steps." : outcome} ${trial}`;
    const advice = doubts.length ? " It is not sure of everything:" : " Click a field among the steps to change it.";
    const list = doubts.map((doubt) => h("li", withoutSelectors(doubt, draft.state.data)));
    const buttons = [!isSame && button("Undo", () => draft.undo()), button("OK", dismiss)];
    this.#say(summary + advice, buttons, doubts.length > 0 && h("ul.trouble.mild", list));
  }
}
