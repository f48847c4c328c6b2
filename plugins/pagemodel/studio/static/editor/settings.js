// The forms for a model's keys other than its steps: `site`, `browser`, `notify` and the like.
import { at, get } from "../api.js";
import { fill, h, labelled } from "../widgets.js";
import { askAndApply, choice, isSame, listed } from "./controls.js";
import { keysForm } from "./forms.js";
import { PARTS } from "./labels.js";
import { isMapping } from "./yaml.js";

const isEmpty = (keys) => Object.keys(keys).length === 0;

function setOrRemove(data, name, value) {
  if (isEmpty(value)) delete data[name];
  else data[name] = value;
}

/** Each thing that one form edits: its keys now, and how to write others into a draft's data. */
function partsOf(data, forms) {
  return Object.entries(forms).flatMap(([name, form]) => {
    if (name === "model") return { name, keys: data, write: (draft, keys) => writeTop(draft, form, keys) };
    if (form.repeats) return entriesOf(data, name);
    return { name, keys: data[name], write: (draft, keys) => setOrRemove(draft, name, keys) };
  });
}

function writeTop(data, form, keys) {
  for (const { name } of form.keys) if (!(name in keys)) delete data[name];
  Object.assign(data, keys);
}

/** The entries of a key that takes one or a list, and then a new one. */
function entriesOf(data, name) {
  const entries = listed(data[name]);
  return [...entries, {}].map((old, position) => {
    const write = (draft, keys) => {
      const changed = entries.toSpliced(position, 1, ...(isEmpty(keys) ? [] : [keys]));
      setOrRemove(draft, name, changed.length === 1 && !Array.isArray(data[name]) ? changed[0] : changed);
    };
    return { name, which: position < entries.length ? ` ${position + 1}` : " (new)", keys: old, write };
  });
}

export async function editPart(draft) {
  const forms = await get(at`/api/forms/settings`);
  const parts = partsOf(draft.state.data, forms);
  const options = parts.map(({ name, which = "" }) => [name + which, (PARTS[name] ?? name) + which]);
  const list = choice("part", options, "model");
  const holder = h("div");
  holder.oninput = () => {
    list.disabled = true; // another part's form would drop what was typed
  };
  let current;
  let atFirst;
  list.onchange = () => {
    const { name, keys } = parts[list.selectedIndex];
    current = keysForm(forms, name, isMapping(keys) ? keys : {});
    atFirst = current.read();
    fill(holder, current.element);
  };
  list.onchange();
  const edit = (data) => {
    if (!isSame(current.read(), atFirst)) parts[list.selectedIndex].write(data, current.read());
  };
  return askAndApply(draft, "All other settings", [labelled("Part", list), holder], [edit]);
}
