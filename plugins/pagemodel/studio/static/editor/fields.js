// The fields of an `extract` and the columns of a `table`, as the list of steps shows and changes them.
import { button, h, toast } from "../widgets.js";
import { chooseColumns } from "./columns.js";
import { listed } from "./controls.js";
import { nameOf, sequenceAt } from "./draft.js";
import { spelledOut } from "./forms.js";
import { fieldSentence, hasLocator, said } from "./sentences.js";
import { isMapping } from "./yaml.js";

export const tool = (sign, title, action, disabled = false) =>
  button(sign, action, { kind: "tool", title, "aria-label": title, disabled });

export const stepAt = (data, path) => sequenceAt(data, path.slice(0, -1))[path.at(-1)];

/** A step's or a field's keys as the model has them. */
export function spelling(keys, short) {
  const parts = Object.entries(keys).filter(([key]) => !["fields", "columns", "steps", "paths"].includes(key));
  return parts.map(([key, value]) => (key === short ? said(value) : `${key}: ${said(value)}`)).join(", ");
}

/** The mapping in a step that has its fields, and their key there. */
function homeOf(step) {
  if (isMapping(step?.extract)) return [step, "extract"];
  const holder = [step?.table && step, step?.table].find((one) => isMapping(one?.columns));
  return holder ? [holder, "columns"] : null;
}

export function fieldNamesOf(step) {
  const [holder, key] = homeOf(step) ?? [];
  return Object.keys(holder?.[key] ?? {});
}

/** Whether a step lies in a `collect`, whose fields are not the record's own. */
function isCollected(data, path) {
  const outer = path.slice(0, -2);
  return outer.length > 0 && ("collect" in stepAt(data, outer) || isCollected(data, outer));
}

/** Keeps the model's key and checks valid when a field is renamed, or with no new name removed. */
function followName(data, path, name, newName) {
  if (name === newName || isCollected(data, path)) return;
  const shares = data.checks?.min_fill;
  if (shares?.[name] !== undefined) {
    if (newName) shares[newName] = shares[name];
    delete shares[name];
  }
  const key = listed(data.key);
  if (!key.includes(name)) return;
  if (newName) data.key = key.with(key.indexOf(name), newName);
  else {
    delete data.key;
    toast(`Records were told apart by ${name}. Now they are by all of their fields.`);
  }
}

export class Fields {
  /** `editor` has the `panel`, and `pointAgain`. */
  constructor(draft, forms, editor) {
    this.draft = draft;
    this.forms = forms;
    this.editor = editor;
  }

  /** `samples` has each field's latest values, and `cautions` what there is to say of some, by path. */
  of(step, path, { samples, facts, cautions, removeStep }) {
    const home = homeOf(step);
    const columns = facts.headings?.length > 0 && this.#columnsButton(step, path, facts.headings);
    if (!home) return columns && h("div.row.adders", columns);
    const entries = Object.entries(home[0][home[1]]);
    const isColumn = home[1] === "columns";
    const rows = entries.map(([name, spec], position) => {
      const field = this.#field(path, entries, position, isColumn);
      if (entries.length === 1) field.remove = removeStep;
      const keys = spelledOut(spec, isColumn ? { short: "heading" } : this.forms.field);
      if (hasLocator(keys) || keys.heading) field.pointAgain = () => this.editor.pointAgain(path, { field: name });
      const title = [h("b", name), fieldSentence(keys, samples.get(name)), h("code.selector", spelling(keys, "css"))];
      const open = () => this.#open(field, path);
      const caution = cautions?.[`${nameOf(path)}.${name}`];
      return h(
        "li",
        { "data-field": name },
        button(title, open, { kind: "title", title: "Rename, clean or change this field" }),
        h(
          "span.tools",
          tool("✎", `Rename or change ${name}`, open),
          field.pointAgain && tool("◎", `Point at ${name} again`, field.pointAgain),
          tool("✕", `Remove ${name}`, field.remove),
        ),
        caution && h("p.trouble.mild", caution),
      );
    });
    const addField = button("+ Field", () => this.editor.addField(path), { kind: "link" });
    const addComputed = this.#computedButton(path, entries, isColumn);
    return [h("ul.fields", rows), h("div.row.adders", columns || addField, addComputed)];
  }

  #columnsButton(step, path, headings) {
    const old = homeOf(step)?.[0].columns;
    const save = (columns) =>
      this.#change((data) => {
        const table = stepAt(data, path);
        if (!old && !isMapping(table.table)) table.table = { css: table.table };
        (homeOf(table)?.[0] ?? table.table).columns = columns;
        for (const name of Object.keys(old ?? {})) if (!(name in columns)) followName(data, path, name, null);
      });
    return button("Choose columns…", () => chooseColumns(headings, old, save), { kind: "link" });
  }

  #computedButton(path, entries, isColumn) {
    const addComputed = () => {
      const taken = entries.map(([name]) => name);
      let name = "computed";
      while (taken.includes(name)) name += "_";
      const field = this.#field(path, [...entries, [name, { compute: "" }]], entries.length, isColumn);
      return this.#open({ ...field, remove: null }, path);
    };
    return button("+ Computed field", addComputed, { kind: "link" });
  }

  /** Refuses what would break the model, such as the loss of a field that another is computed from. */
  #change(edit) {
    return this.draft.apply(edit).catch((error) => {
      throw new Error(`That would break the model: ${error.message.replace(/`([^`]*)`/g, "“$1”")}`);
    });
  }

  #open(field, path) {
    const after = path.with(-1, path.at(-1) + 1);
    if (nameOf(after) !== nameOf(this.draft.state.place)) this.draft.preview(after);
    return this.editor.panel.open(field);
  }

  #field(path, entries, position, isColumn) {
    const [name, spec] = entries[position];
    // By its name, since other fields may have gone since it was drawn. One that is not there yet comes last.
    const become = (data, ...heirs) => {
      const [holder, key] = homeOf(stepAt(data, path));
      const present = Object.entries({ ...holder[key], [name]: spec });
      holder[key] = Object.fromEntries(present.flatMap((entry) => (entry[0] === name ? heirs : [entry])));
    };
    const write = (data, newName, newSpec) => become(data, [newName, newSpec]);
    const save = (newName, newSpec) => {
      const isTaken = newName !== name && entries.some(([other]) => other === newName);
      if (isTaken) throw new Error(`There is a field ${newName} already.`);
      return this.#change((data) => {
        write(data, newName, newSpec);
        followName(data, path, name, newName);
      });
    };
    const remove = () =>
      this.#change((data) => {
        become(data);
        followName(data, path, name, null);
      });
    const earlier = entries.slice(0, position).map(([other]) => other);
    return { name, spec, isColumn, earlier, write, save, remove };
  }
}
