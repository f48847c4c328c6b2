// The list of steps. Clicking one previews the page as it is after that step.
import { button, fill, h, toast } from "../widgets.js";
import { nameOf, sequenceAt, waysOf } from "./draft.js";
import { commandOf, editField, editStep, keysOf, newStep, spelledOut } from "./forms.js";
import { onOneLine } from "./yaml.js";

const said = (value) => (typeof value === "string" ? value : onOneLine(value));

function summary(keys, short) {
  const parts = Object.entries(keys).filter(([key]) => !["fields", "steps", "paths"].includes(key));
  return parts.map(([key, value]) => (key === short ? said(value) : `${key}: ${said(value)}`)).join(", ");
}

const tool = (sign, title, action, disabled = false) =>
  button(sign, action, { kind: "tool", title, "aria-label": title, disabled });

export class Steps {
  element = h("div.steps");
  #preview = {};

  constructor(draft, forms) {
    this.draft = draft;
    this.forms = forms;
  }

  /** `preview` is the browser's latest state: each step's choices, and where it got stuck. */
  show(preview = this.#preview) {
    this.#preview = preview;
    const { data, problems } = this.draft.state;
    const inputs = this.#choice("input");
    const hasSetup = Array.isArray(data?.setup) && data.setup.length > 0;
    fill(
      this.element,
      problems.map(({ where, text }) => h("p.trouble", { role: "alert" }, `${where}: ${text}`)),
      inputs && h("div.step", h("strong", "input"), inputs),
      hasSetup && [h("h3", "Before every branch"), this.#list(data.setup, ["setup"]), h("h3", "Steps")],
      data && [this.#list(Array.isArray(data.steps) ? data.steps : [], ["steps"]), this.#adder()],
    );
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
    const edit = (change) => draft.change((data) => change(sequenceAt(data, path.slice(0, -1))));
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
    const title = [h("strong", command), " ", h("code", summary(keys, forms[command]?.short))];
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
        this.#choicesAt(nameOf(path)),
        command === "extract" && this.#fields(step, replace, remove),
        problem && h(problem.fails ? "p.trouble" : "p.trouble.mild", { role: "alert" }, problem.text),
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
    const options = offer.labels.map((label) => h("option", { value: label, selected: label === offer.chosen }, label));
    const onchange = (event) => this.draft.preview(this.draft.state.place, { [name]: event.target.value });
    const total = offer.count && !/^page \d+$/.test(offer.labels[0]) && `of ${offer.count.toLocaleString("en")}`;
    return h("div.choice", h("select", { onchange, "aria-label": "Choice to preview" }, options), h("small", total));
  }

  #fields(step, replace, removeStep) {
    const entries = Object.entries(step.extract ?? {});
    const become = (changed) =>
      changed.length ? replace({ ...step, extract: Object.fromEntries(changed) }) : removeStep();
    const rows = entries.map(([name, spec], n) => {
      const save = async (newName, newSpec) => {
        if (newName !== name && newName in step.extract) throw new Error(`There is a field ${newName} already.`);
        await become(entries.with(n, [newName, newSpec]));
        if (newName !== name) await this.#renameInKey(name, newName);
      };
      const title = [h("span", name), " ", h("code", summary(spelledOut(spec, this.forms.field), "css"))];
      return h(
        "li",
        button(title, () => editField(name, spec, this.forms, save), { kind: "title", title: "Edit this field" }),
        h(
          "span.tools",
          tool("✕", `Remove ${name}`, () => become(entries.toSpliced(n, 1))),
        ),
      );
    });
    return h("ul.fields", rows);
  }

  async #renameInKey(name, newName) {
    const key = [this.draft.state.data.key ?? []].flat();
    if (!key.includes(name)) return;
    await this.draft.change((data) => {
      data.key = key.with(key.indexOf(name), newName);
    });
    toast(`The key is now ${newName}.`);
  }
}
