// The forms for a model's keys other than its steps: `site`, `browser`, `notify` and the like.
import { at, get } from "../api.js";
import { fill, h, labelled } from "../widgets.js";
import { askAndApply, isSame } from "./controls.js";
import { keysForm, option } from "./forms.js";
import { isMapping } from "./yaml.js";

const isEmpty = (keys) => Object.keys(keys).length === 0;

function setOrRemove(data, name, value) {
  if (isEmpty(value)) delete data[name];
  else data[name] = value;
}

/** Each thing that one form edits, by its label: its keys now, and how to write others into a draft's data. */
function partsOf(data, forms) {
  const parts = new Map();
  for (const [name, form] of Object.entries(forms)) {
    if (name === "model") parts.set(name, { form, keys: data, write: (draft, keys) => writeTop(draft, form, keys) });
    else if (form.repeats) for (const [label, part] of entriesOf(data, name)) parts.set(label, { form, ...part });
    else parts.set(name, { form, keys: data[name], write: (draft, keys) => setOrRemove(draft, name, keys) });
  }
  return parts;
}

function writeTop(data, form, keys) {
  for (const { name } of form.keys) if (!(name in keys)) delete data[name];
  Object.assign(data, keys);
}

/** The entries of a key that takes one or a list, and then a new one. */
function entriesOf(data, name) {
  const entries = [data[name] ?? []].flat();
  return [...entries, {}].map((old, position) => {
    const write = (draft, keys) => {
      const changed = entries.toSpliced(position, 1, ...(isEmpty(keys) ? [] : [keys]));
      setOrRemove(draft, name, changed.length === 1 && !Array.isArray(data[name]) ? changed[0] : changed);
    };
    return [position < entries.length ? `${name} ${position + 1}` : `${name} (new)`, { keys: old, write }];
  });
}

export async function editPart(draft) {
  const forms = await get(at`/api/forms/settings`);
  const parts = partsOf(draft.state.data, forms);
  const choice = h("select", { name: "part" }, ...[...parts.keys()].map((label) => option(label, "model")));
  const holder = h("div");
  holder.oninput = () => {
    choice.disabled = true; // another part's form would drop what was typed
  };
  let current;
  let atFirst;
  choice.onchange = () => {
    const { form, keys } = parts.get(choice.value);
    current = keysForm(form, isMapping(keys) ? keys : {});
    atFirst = current.read();
    fill(holder, current.element);
  };
  choice.onchange();
  const edit = (data) => {
    if (!isSame(current.read(), atFirst)) parts.get(choice.value).write(data, current.read());
  };
  return askAndApply(draft, "All other settings", [labelled("Part", choice), holder], [edit]);
}
