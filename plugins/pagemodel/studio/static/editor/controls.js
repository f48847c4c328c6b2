// What the dialogs for a model's keys share. Each writes a key only if the user has changed its control.
import { ask, h } from "../widgets.js";
import { isMapping } from "./yaml.js";

export const listed = (value) => [value ?? []].flat();

export const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** Sets a nested key. An empty value removes it, and with it any mapping that it leaves empty. */
export function setAt(data, [key, ...inner], value) {
  if (inner.length) {
    if (!isMapping(data[key])) data[key] = {};
    setAt(data[key], inner, value);
    if (Object.keys(data[key]).length === 0) delete data[key];
  } else if (value === "" || value === undefined) delete data[key];
  else data[key] = value;
}

/** Gives an edit that sets the key at `path` to what `read` gives, unless that is still what it gives now. */
export function ifChanged(path, read) {
  const before = read();
  return (data) => {
    if (!isSame(read(), before)) setAt(data, path, read());
  };
}

/** A list of `[value, text]` pairs to choose from. */
export function choice(name, options, chosen) {
  const elements = options.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  return h("select", { name }, elements);
}

export const ticked = (box, ...text) => h("label.inline", box, h("span", text));

export const checkbox = (name, checked) => h("input", { type: "checkbox", name, checked });

/** A dialog whose edits are made together. It stays open if they would put a mistake in the model. */
export function askAndApply(draft, title, content, edits) {
  const submit = () => draft.apply(...edits);
  return ask(title, content, { confirm: "Apply", submit });
}
