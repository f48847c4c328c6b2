// A form for any command or field, made from the description that the API gives of its keys.
import { ask, fill, h, labelled } from "../widgets.js";
import { isSame } from "./controls.js";
import { asYaml, isMapping } from "./yaml.js";

export const isTrue = (value) => /^(true|yes|on)$/i.test(value);
const WRAPPING = ["extract", "fork"]; // their whole value is one of their keys
const KEYS_BESIDE = [...WRAPPING, "use"];
const EXAMPLES = {
  fields: "{title: h1, price: {css: .price, type: number}}",
  steps: "[{each: li}, {extract: {text: .}}]",
  paths: "[[{click: .sale}], [{click: .new}]]",
  columns: "{price: {heading: Price, type: number}}",
  of: "[S, M, L]",
  with: "{term: shoes, size: 42}",
  request: "{url: /api/items, query: {limit: 50}}",
  query: "{q: shoes, limit: 50}",
  headers: "{Accept: application/json}",
  body: '{limit: 50, zip: "10115"}',
  form: "{user: ann}",
  replace: "{'\\s+kg$': ''}",
  map: "{In stock: true, Sold out: false}",
};

const CLEANING = ["replace", "split", "map", "format", "join", "compute"]; // folded away until a field has one

const HINTS = {
  regex: "Keeps the part that matches",
  type: "How to read the text",
  optional: "it may be missing",
  default: "Stands in where it is missing",
  get: "Something other than the text",
  attr: "An attribute, such as href",
  all: "a list of every match",
  fields: "A record of its own for each match",
  in: "`page`, or an element's name",
  as: "A name for later steps",
  timeout: "The longest wait, such as 20s",
  empty: "What the page shows if there are none",
  only_new: "skip what earlier runs saw",
  partial: "accept a list that may be incomplete",
  on: "Any of [changes, failure, held]",
  total: "Where the site states the count",
  dead: "What to do about a 404",
  replace: "Rewrites the text, before regex",
  split: "Makes a list, cut at this text",
  map: "Translates the text",
  format: "How a date is spelled: %d.%m.%Y",
  join: "Makes one text of a list",
  compute: "In place of a locator: price * count",
  sheet: "Of a workbook",
  encoding: "Of a CSV file, such as windows-1252",
  cursor: "The answer's next cursor, as a field",
  while: "A field that is true while there is more",
  with: "Values for the file's variables",
  body: "JSON; quotes make a number text",
};

export const commandOf = (step, forms) =>
  isMapping(step) ? (Object.keys(step).find((key) => key in forms) ?? Object.keys(step)[0]) : String(step);

export function spelledOut(value, form) {
  if (isMapping(value)) return value;
  return value == null || !form?.short ? {} : { [form.short]: value };
}

/** A step's keys, wherever they stand: under its command or beside it. */
export function keysOf(step, forms) {
  const command = commandOf(step, forms);
  const { [command]: value, ...beside } = isMapping(step) ? step : {};
  const own = WRAPPING.includes(command) ? { [forms[command].short]: value } : spelledOut(value, forms[command]);
  return { ...own, ...beside };
}

function shortened(keys, form) {
  const names = Object.keys(keys);
  return names.length === 1 && names[0] === form.short ? keys[form.short] : names.length ? keys : null;
}

function stepOf(command, keys, form) {
  if (!KEYS_BESIDE.includes(command)) return { [command]: shortened(keys, form) };
  const { [form.short]: value, ...beside } = keys;
  return { [command]: value, ...beside };
}

const picked = (keys, isWanted) => Object.fromEntries(Object.entries(keys).filter(([name]) => isWanted(name)));

/** A value with other keys, spelled as it was: a mapping stays one. */
export function editedField(spec, keys, form) {
  if (isSame(keys, spelledOut(spec, form))) return spec;
  return isMapping(spec) && Object.keys(keys).length ? keys : shortened(keys, form);
}

/** A step with other keys. Those that stood beside its command stay there. */
function editedStep(step, keys, forms) {
  if (isSame(keys, keysOf(step, forms))) return step;
  const command = commandOf(step, forms);
  const form = forms[command];
  const hasOwnKeys = isMapping(step[command]) && !WRAPPING.includes(command);
  if (!isMapping(step) || (KEYS_BESIDE.includes(command) && !hasOwnKeys)) return stepOf(command, keys, form);
  const isBeside = (name) => name !== command && name in step;
  const own = picked(keys, (name) => !isBeside(name));
  const kept = picked(step, (name) => name === command || name in keys);
  return { ...kept, [command]: editedField(step[command], own, form), ...picked(keys, isBeside) };
}

export const option = (name, chosen) => h("option", { value: name, selected: name === chosen }, name);

/** A locator's keys are many, and one of them says enough. */
function keysInside({ inner }) {
  if (inner.includes("css")) return "CSS, or a mapping as for a field";
  return inner.length ? `Takes ${inner.join(", ")}` : "";
}

/** A text in which what stands in backticks is shown as code. */
const withCode = (text) => text.split("`").map((part, position) => (position % 2 ? h("code", part) : part));

/** Gives the control, and a function that reads its entries. What the user did not touch is given back as it was. */
function control(key, given) {
  const old = given[key.name];
  if (key.kind === "locator") {
    const kind = key.options.find((name) => name in given) ?? "css";
    const kinds = h("select", { "aria-label": "Kind of locator" }, ...key.options.map((name) => option(name, kind)));
    const text = h("input.grow.code", {
      name: "locator",
      value: given[kind] ?? "",
      "aria-label": "Locator",
      autofocus: true,
    });
    const atFirst = text.value;
    const read = () => {
      if (kinds.value === kind && text.value === atFirst) return picked(given, (name) => key.options.includes(name));
      return text.value.trim() ? { [kinds.value]: text.value.trim() } : {};
    };
    return [h("div.row.wide", kinds, text), read];
  }
  const hint = withCode(HINTS[key.name] ?? (key.help || keysInside(key)));
  if (key.kind === "flag") {
    const box = h("input", { type: "checkbox", name: key.name, checked: isTrue(old) });
    const read = () => {
      if (box.checked === isTrue(old) && key.name in given) return { [key.name]: old };
      return box.checked ? { [key.name]: true } : {};
    };
    return [h("label.inline", box, key.name, h("small", hint)), read];
  }
  const shown = typeof old === "object" && old ? asYaml(old) : String(old ?? "");
  const isLong = key.name === "js" || key.name === "script" || key.name in EXAMPLES || shown.includes("\n");
  const rows = Math.min(Math.max(shown.split("\n").length, 2), 12);
  const input =
    key.kind === "choice"
      ? h("select", ...[...new Set(["", ...key.options, shown])].map((name) => option(name, shown)))
      : h(isLong ? "textarea.code" : "input.code", { placeholder: EXAMPLES[key.name], rows: isLong && rows });
  Object.assign(input, { name: key.name, value: shown, required: key.required && key.name !== "value" });
  const atFirst = input.value; // which is not always what it was given: line ends become the browser's
  const read = () => {
    if (input.value === atFirst && key.name in given) return { [key.name]: old };
    if (input.value === "" && !key.required) return {};
    const looksNested = /^\s*(\{|\[(?![\w-]+[=~^$*|]))|\n/.test(input.value);
    const isNested = key.kind === "yaml" || (key.kind === "nested" && looksNested);
    return { [key.name]: isNested ? { $yaml: input.value } : input.value };
  };
  const label = labelled([key.name, " ", h("small", hint)], input);
  label.classList.toggle("wide", isLong || key.required);
  return [label, read];
}

export function keysForm(form, given) {
  const controls = form.keys.map((key) => control(key, given));
  const read = () => {
    const known = form.keys.flatMap((key) => (key.kind === "locator" ? key.options : key.name));
    const others = picked(given, (name) => !known.includes(name));
    const keys = Object.assign(others, ...controls.map(([, reader]) => reader()));
    const kept = Object.keys(given).filter((name) => name in keys);
    return { ...Object.fromEntries(kept.map((name) => [name, keys[name]])), ...keys }; // in their old order
  };
  const elementsOf = (wanted) => controls.filter((_, n) => wanted(form.keys[n].name)).map(([element]) => element);
  const usual = elementsOf((name) => !CLEANING.includes(name));
  const cleaning = elementsOf((name) => CLEANING.includes(name));
  const open = CLEANING.some((name) => name in given);
  const folded = cleaning.length > 0 && h("details.wide", { open }, h("summary", "Cleaning"), h("div.keys", cleaning));
  return { element: h("div.keys", h("p.quiet.wide", withCode(form.help)), usual, folded), read };
}

export function editStep(step, forms, save) {
  const command = commandOf(step, forms);
  const { element, read } = keysForm(forms[command], keysOf(step, forms));
  return ask(command, element, { confirm: "Apply", submit: () => save(editedStep(step, read(), forms)) });
}

export function newStep(forms, save) {
  const commands = Object.keys(forms).filter((name) => name !== "field");
  const choice = h("select", { name: "command" }, ...commands.sort().map((name) => option(name, "goto")));
  const holder = h("div");
  let current;
  choice.onchange = () => {
    current = keysForm(forms[choice.value], {});
    fill(holder, current.element);
  };
  choice.onchange();
  const submit = () => save(stepOf(choice.value, current.read(), forms[choice.value]));
  return ask("Add a step", [labelled("Command", choice), holder], { confirm: "Add", submit });
}

export function editField(name, spec, forms, save) {
  const named = h("input", { name: "name", value: name, required: true });
  const { element, read } = keysForm(forms.field, spelledOut(spec, forms.field));
  const submit = () => save(named.value.trim(), editedField(spec, read(), forms.field) ?? ".");
  return ask("Field", [labelled("Name", named), element], { confirm: "Apply", submit });
}
