// The controls of a field's panel. Each gives its element, and a function that reads its keys.
import { button, h, labelled } from "../widgets.js";
import { checkbox, choice, ticked } from "./controls.js";
import { isTrue } from "./forms.js";
import { TYPES } from "./labels.js";
import { hasLocator, said } from "./sentences.js";

const DATE_FORMATS = { "%d.%m.%Y": "31.12.2025", "%d/%m/%Y": "31/12/2025", "%m/%d/%Y": "12/31/2025" };
const IF_MISSING = { fail: "Report a failure", optional: "Leave it empty", default: "Use this value:" };
const SPECIAL = /[\\^$.*+?()[\]{}|]/g;

const escaped = (text) => text.replace(SPECIAL, "\\$&");
const unescaped = (pattern) => pattern.replace(/\\(\W)/g, "$1");
const isLiteral = (pattern) => escaped(unescaped(pattern)) === pattern;
const orNothing = (text) => (text === "" ? undefined : text);
const textBox = (name, value, more = {}) =>
  h("input", { name, value: said(value ?? ""), autocomplete: "off", ...more });

/** Shows an element only while the menu has one of those values. */
function onlyFor(list, values, element) {
  const update = () => {
    element.hidden = !values.includes(list.value);
  };
  list.addEventListener("change", update);
  update();
  return element;
}

function plainText(key, label, hint, placeholder) {
  return (keys) => {
    const box = textBox(key, keys[key], { placeholder });
    return { element: labelled(label, box, hint), read: () => ({ [key]: orNothing(box.value) }) };
  };
}

export const split = plainText("split", "Split into a list at", null, "such as a comma");
export const join = plainText("join", "Join a list into one text with", null, "such as a comma");

export function compute(keys, { earlier }) {
  const hint = `Use + - * / and the fields before it: ${earlier.join(", ")}`;
  return plainText("compute", "Computed as", hint, "price * count")(keys);
}

export function type(keys, { types }) {
  const names = [...new Set([...Object.keys(TYPES), ...types])];
  const options = names.map((name) => [name === "text" ? "" : name, TYPES[name] ?? name]);
  const list = choice("type", options, keys.type);
  const format = textBox("format", keys.format, { list: "date-formats", placeholder: "Found by itself" });
  const examples = Object.entries(DATE_FORMATS).map(([value, example]) => h("option", { value }, example));
  const written = labelled("The site writes it as", format, "%d is the day, %m the month, %Y the year");
  return {
    element: [
      labelled("Read it as", list),
      onlyFor(list, ["date", "datetime"], written),
      h("datalist", { id: "date-formats" }, examples),
    ],
    read: () => ({ type: orNothing(list.value), format: written.hidden ? undefined : orNothing(format.value) }),
  };
}

export function absence(keys) {
  const way = ["default", "optional"].find((key) => (key === "default" ? key in keys : isTrue(keys[key])));
  const list = choice("missing", Object.entries(IF_MISSING), way ?? "fail");
  const value = textBox("default", keys.default, { "aria-label": "Value in its place" });
  return {
    element: h("div.row.pair", labelled("Where it is missing", list), onlyFor(list, ["default"], value)),
    read: () => ({
      optional: list.value === "optional" || undefined,
      default: list.value === "default" ? value.value : undefined,
    }),
  };
}

export function everyMatch(keys, { isColumn }) {
  const box = checkbox("all", isTrue(keys.all));
  const element =
    !isColumn && hasLocator(keys) && ticked(box, "There are several in an item: read them all, as a list");
  return { element, read: () => ({ all: box.checked || undefined }) };
}

export function selector(keys) {
  const box = textBox("css", keys.css, { class: "code", spellcheck: "false" });
  const element = "css" in keys && h("div.selector", labelled("Selector", box));
  return { element, read: () => ({ css: orNothing(box.value.trim()) }) };
}

export function part(keys) {
  const pattern = textBox("regex", keys.regex, { class: "code", spellcheck: "false" });
  const [after, before] = [textBox("after"), textBox("before")];
  const writePattern = () => {
    const start = after.value ? `${escaped(after.value)}\\s*` : "^";
    const end = before.value ? `\\s*${escaped(before.value)}` : "$";
    pattern.value = after.value || before.value ? `${start}(.+?)${end}` : "";
  };
  after.oninput = before.oninput = writePattern;
  const ends = h("div.row.pair", labelled("Keep only what comes after", after), labelled("and before", before));
  return {
    element: [ends, labelled("or what this pattern finds", pattern)],
    read: () => ({ regex: orNothing(pattern.value) }),
  };
}

/** Rows that can be added and removed. `rowOf` gives the controls for an entry, and a function that reads it. */
function entryRows(entries, rowOf) {
  const element = h("div.entries");
  const readers = new Map();
  const add = (entry) => {
    const { controls, read } = rowOf(entry);
    const remove = () => {
      readers.delete(row);
      row.remove();
      element.dispatchEvent(new Event("input", { bubbles: true }));
    };
    const row = h("div.row", controls, button("✕", remove, { kind: "tool", "aria-label": "Remove this line" }));
    readers.set(row, read);
    element.append(row);
    return row;
  };
  const read = () => {
    const given = [...readers.values()].map((reader) => reader()).filter(([key]) => key !== "");
    return given.length ? Object.fromEntries(given) : undefined;
  };
  for (const entry of Object.entries(entries ?? {})) add(entry);
  return { element, read, add, addEmpty: () => add(["", ""]).querySelector("input").focus() };
}

export function replace(keys) {
  const rows = entryRows(keys.replace, ([pattern, text]) => {
    const isPattern = h("input", { type: "checkbox", checked: !isLiteral(pattern) });
    const old = textBox("find", isPattern.checked ? pattern : unescaped(pattern), { "aria-label": "Find" });
    const replacement = textBox("put", text, { "aria-label": "Replace with", placeholder: "nothing" });
    return {
      controls: [old, "→", replacement, ticked(isPattern, "pattern")],
      read: () => [isPattern.checked ? old.value : escaped(old.value), replacement.value],
    };
  });
  const element = h("div", rows.element, button("Replace some text", rows.addEmpty));
  return { element, read: () => ({ replace: rows.read() }) };
}

/** Numbers, true and false are meant as such. */
function translation(text) {
  if (text === "") return null;
  return /^(true|false|-?(0|[1-9]\d*)(\.\d+)?)$/.test(text) ? { $yaml: text } : text;
}

export function map(keys, { textsOnPage }) {
  const rows = entryRows(keys.map, ([text, value]) => {
    const from = textBox("from", text, { "aria-label": "Text on the page" });
    const to = textBox("to", value, { "aria-label": "Becomes", placeholder: "empty" });
    const read = () => [from.value, to.value === to.defaultValue && value !== "" ? value : translation(to.value)];
    return { controls: [from, "→", to], read };
  });
  const addMissing = () => {
    const missing = textsOnPage().filter((text) => !(text in (rows.read() ?? {})));
    for (const text of missing) rows.add([text, text]);
    if (!missing.length) rows.addEmpty();
    rows.element.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const element = h("div", rows.element, button("Translate the values", addMissing));
  return { element, read: () => ({ map: rows.read() }) };
}
