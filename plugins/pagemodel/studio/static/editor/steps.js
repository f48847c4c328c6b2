// The list of steps. Clicking one previews the page as it is after that step.
import { button, fill, focusKeeper, h, withCode } from "../widgets.js";
import { isSame } from "./controls.js";
import { nameOf, sequenceAt, waysOf } from "./draft.js";
import { Fields, spelling, stepAt, tool } from "./fields.js";
import { commandOf, editStep, keysOf, newStep } from "./forms.js";
import { hasLocator, said, sentenceOf, withoutSelectors } from "./sentences.js";

const pathOf = (name) => name.split(".").map((part, n) => (n ? Number(part) : part));

/** An input that is a row is labelled by its JSON. */
function choiceInWords(label) {
  try {
    return label.startsWith("{") ? Object.values(JSON.parse(label)).map(said).join(" · ") : label;
  } catch {
    return label;
  }
}

function canBePointedAgain(command, keys) {
  if (command === "paginate") return !keys.url && !keys.request;
  return hasLocator(keys) && !keys.json && keys.css !== "." && !["wait", "when"].includes(command);
}

export class Steps {
  element = h("div.steps");
  #preview = {};
  #revealed = "";
  // Kept from earlier previews too, so that the steps after the marked one do not lose their words.
  #facts = new Map(); // by the step as it is written
  #samples = new Map(); // by the field's name

  constructor(draft, forms, editor) {
    this.draft = draft;
    this.forms = forms;
    this.editor = editor;
    this.fields = new Fields(draft, forms, editor);
  }

  /** `preview` is the browser's latest state: what each step met, its choices, and where it got stuck. */
  learn(preview) {
    this.#preview = preview;
    const data = structuredClone(this.draft.state.data);
    for (const [name, facts] of Object.entries(preview.facts ?? {})) {
      if (!name.includes(".use.")) this.#facts.set(JSON.stringify(stepAt(data, pathOf(name))), facts);
    }
    const records = preview.records ?? [];
    for (const name of new Set(records.flatMap(Object.keys))) {
      this.#samples.set(
        name,
        records.map((record) => record[name]),
      );
    }
    this.show();
  }

  show() {
    const { data, problems } = this.draft.state;
    const inputs = this.#choice("input");
    const hasSetup = Array.isArray(data?.setup) && data.setup.length > 0;
    const first = data?.logged_out ? "First, log in" : "First, in every new browser";
    const refocus = this.element.contains(document.activeElement) ? focusKeeper() : null;
    fill(
      this.element,
      problems.map(({ where, text }) => h("p.trouble", { role: "alert" }, withCode(`${where}: ${text}`))),
      inputs && h("div.step", h("p.title", "For each ", h("b", "input")), inputs),
      hasSetup && [h("h3", first), this.#list(data.setup, ["setup"]), h("h3", "Then")],
      hasSetup && !data.steps?.length && this.#start(),
      data && [this.#list(Array.isArray(data.steps) ? data.steps : [], ["steps"]), this.#adder()],
    );
    refocus?.();
    this.#revealPlace();
  }

  /** Scrolls only the column of steps, and only when another step has been marked. */
  #revealPlace() {
    const place = nameOf(this.draft.state.place);
    const step = this.element.querySelector("[aria-current] > .step");
    const column = this.element.parentElement;
    if (step && place !== this.#revealed && column.scrollHeight > column.clientHeight) {
      step.scrollIntoView({ block: "nearest" });
    }
    this.#revealed = place;
  }

  /** The way back to the steps proper, from those that log in. */
  #start() {
    const place = ["steps", 0];
    const isCurrent = nameOf(this.draft.state.place) === nameOf(place);
    const title = button("Start from the page that this leads to", () => this.draft.preview(place), { kind: "title" });
    return h("div", { "aria-current": isCurrent && "step" }, h("div.step", title));
  }

  #adder() {
    const add = (step) =>
      this.draft.change((data) => {
        const place = this.draft.state.place;
        sequenceAt(data, place.slice(0, -1)).splice(place.at(-1), 0, step);
        return [...place.slice(0, -1), place.at(-1) + 1];
      });
    return button("Add a step…", () => newStep(this.forms, add));
  }

  #list(steps, path) {
    return h("ol", ...steps.map((step, position) => this.#step(step, [...path, position], steps.length)));
  }

  #step(step, path, siblings) {
    const { draft, forms } = this;
    const [command, keys, position] = [commandOf(step, forms), keysOf(step, forms), path.at(-1)];
    const after = (n) => [...path.slice(0, -1), n + 1];
    const edit = (change) =>
      draft.change((data) => {
        if (!isSame(stepAt(data, path), step)) throw new Error("The steps have just changed. Try that again.");
        return change(sequenceAt(data, path.slice(0, -1)));
      });
    const move = (by) =>
      edit((sequence) => {
        sequence.splice(position + by, 0, ...sequence.splice(position, 1));
      });
    const remove = () =>
      edit((sequence) => {
        sequence.splice(position, 1);
        const { place } = draft.state;
        const isLater = nameOf(place.slice(0, -1)) === nameOf(path.slice(0, -1)) && place.at(-1) > position;
        return isLater ? [...place.slice(0, -1), place.at(-1) - 1] : place;
      });
    const replace = (changed) =>
      edit((sequence) => {
        sequence[position] = changed;
      });
    const problem = this.#preview.problem?.step === nameOf(path) ? this.#preview.problem : null;
    const isCurrent = nameOf(draft.state.place) === nameOf(after(position));
    const facts = this.#facts.get(JSON.stringify(step)) ?? {};
    const sentence = sentenceOf(command, keys, facts, forms[command]);
    const title = [sentence, h("code.selector", h("strong", command), " ", spelling(keys, forms[command]?.short))];
    const { cautions } = this.#preview;
    const pointAgain = () => this.editor.pointAgain(path, { command });
    return h(
      "li",
      { "data-step": nameOf(path), "aria-current": isCurrent && "step" },
      h(
        forms[command]?.forks ? "div.step.forks" : "div.step",
        button(title, () => draft.preview(after(position)), { kind: "title", title: "Show the page after this step" }),
        h(
          "span.tools",
          tool("✎", "Edit", () => editStep(step, forms, replace), !forms[command]),
          tool("↑", "Move up", () => move(-1), position === 0),
          tool("↓", "Move down", () => move(1), position === siblings - 1),
          tool("✕", "Remove", remove),
        ),
        h(
          "div.under",
          this.#choicesAt(nameOf(path)),
          canBePointedAgain(command, keys) && button("Point again", pointAgain, { kind: "link" }),
        ),
        cautions?.[nameOf(path)] && h("p.trouble.mild", cautions[nameOf(path)]),
        this.fields.of(step, path, { samples: this.#samples, facts, cautions, removeStep: remove }),
        problem && h(problem.fails ? "p.trouble" : "p.trouble.mild", { role: "alert" }, this.#plain(problem.text)),
      ),
      waysOf(step).map((way, n) => [command === "fork" && h("h3", `Way ${n + 1}`), this.#list(way, [...path, n])]),
    );
  }

  /** A `use` offers the choices of the array commands in its file. */
  #choicesAt(step) {
    const names = Object.keys(this.#preview.choices ?? {});
    return names.filter((name) => name === step || name.startsWith(`${step}.use.`)).map((name) => this.#choice(name));
  }

  #choice(name) {
    const offer = this.#preview.choices?.[name];
    if (!offer) return null;
    const options = offer.labels.map((label) =>
      h("option", { value: label, selected: label === offer.chosen }, choiceInWords(label)),
    );
    const onchange = (event) => this.draft.preview(this.draft.state.place, { [name]: event.target.value });
    return h("label.choice", h("small", "Showing"), h("select", { onchange }, options));
  }

  #plain(message) {
    return withoutSelectors(message, this.draft.state.data);
  }
}
