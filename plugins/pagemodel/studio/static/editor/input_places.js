// The places in a model's steps where an input can go: a typed value, an address, or a part of one.
import { fill, h, labelled } from "../widgets.js";
import { choice } from "./controls.js";
import { waysOf } from "./draft.js";
import { isMapping } from "./yaml.js";

const INPUT = /\$\{\s*input(?:\.([^{}]*?))?\s*\}/g;
const REFERENCE = /\$\{[^{}]*\}/g;
const TEXT_KEYS = { goto: "url", request: "url", paginate: "url", fill: "value", select: "value" };
const TITLES = { fill: "The typed text", select: "The chosen option" };
const SHORTEST_FOUND = 3; // characters of a value that is looked for inside a longer text

/** A text with `${input.town}` as ‹town›. */
const inWords = (text) => text.replace(INPUT, (_, column) => `‹${column ?? "input"}›`);

const usesInput = (text) => text.search(INPUT) >= 0;

/** Each address and typed value in these steps, as the mapping that holds it and its key there. */
function* textsIn(steps) {
  for (const step of [steps].flat().filter(isMapping)) {
    for (const way of waysOf(step)) yield* textsIn(way);
    const command = Object.keys(TEXT_KEYS).find((name) => name in step);
    if (!command) continue;
    const key = TEXT_KEYS[command];
    const holder = [step, step[command]].find((keys) => typeof keys?.[key] === "string");
    const isAddress = key === "url";
    if (holder) yield { command, isAddress, holder, key };
    else if (isAddress && typeof step[command] === "string") yield { command, isAddress, holder: step, key: command };
  }
}

const textsOf = (data) => [...textsIn(data.setup), ...textsIn(data.steps)];

/** The folders of an address's path, and the values in its query. */
function partsOf(address) {
  const plain = address.replace(REFERENCE, (reference) => "_".repeat(reference.length));
  const path = plain.replace(/^\w+:\/\/[^/?#]*/, (origin) => "_".repeat(origin.length)).split("?")[0];
  const folders = [...path.matchAll(/(?<=\/)[^/#]+/g)].map((found) => ({ found, title: "Part of the address" }));
  const values = [...plain.matchAll(/(?<=[?&]([^=&#]+)=)[^&#]*/g)];
  return [...folders, ...values.map((found) => ({ found, title: `“${found[1]}” in the address` }))].map(
    ({ found, title }) => ({ title, start: found.index, text: address.substr(found.index, found[0].length) }),
  );
}

function decoded(text) {
  try {
    return decodeURIComponent(text.replaceAll("+", " "));
  } catch {
    return text;
  }
}

/** A span of one of the model's texts, and what the user wants there. */
class Place {
  #picked = null;
  #list = null;
  element = h("div");

  constructor({ title, text, start = 0, isAddress }) {
    Object.assign(this, { title, text, start, isAddress });
    this.element.onchange = () => {
      this.#picked = this.#list.value;
    };
  }

  get wanted() {
    return this.#list?.value ?? this.text;
  }

  get isPicked() {
    return this.#picked !== null;
  }

  /** Whether it holds one of a column's values now, or is an address where the column has addresses. */
  suits({ values }) {
    if (this.isAddress && this.start === 0) return values.every((value) => /^https?:\/\//i.test(value));
    return values.some((value) => value && value.toLowerCase() === this.#shown(this.text).toLowerCase());
  }

  /** `earlier` are the columns that the model had. Their first values can stand in for them. */
  show(columns, earlier, proposed) {
    const options = new Map([[this.text, this.#shown(this.text)]]);
    for (const column of columns) {
      const mixed = this.#mixedWith(column);
      if (mixed) options.set(mixed, this.#shown(mixed));
      options.set(column.reference, column.name ? `Each input's ${column.name}` : "Each input");
    }
    const fixed = this.#withFirstValues(earlier);
    if (fixed !== this.text) options.set(fixed, `Always ${this.#shown(fixed)}`);
    this.#list = choice("place", [...options], options.has(this.#picked) ? this.#picked : proposed);
    fill(this.element, labelled(this.title, this.#list));
  }

  /** Words its first option, which leaves it to its parts, as the text that those make. */
  showMadeOf(text) {
    if (this.#list) this.#list.options[0].text = this.#shown(text);
  }

  #shown(text) {
    return inWords(this.isAddress && this.start > 0 ? decoded(text) : text) || "(empty)";
  }

  /** The text with the column in place of an input or a value that is only a part of it. */
  #mixedWith({ reference, values }) {
    if (this.isAddress && this.start === 0) return null;
    const isInside = (value) => value.length >= SHORTEST_FOUND && this.text.replace(REFERENCE, "").includes(value);
    const found = this.text.match(INPUT)?.[0] ?? values.find(isInside);
    return found && this.text.replace(found, () => reference);
  }

  #withFirstValues(columns) {
    return this.text.replace(INPUT, (reference, name, offset) => {
      const value = columns.find((column) => column.name === name)?.values[0];
      if (value === undefined) return reference;
      return this.isAddress && this.start + offset > 0 ? encodeURIComponent(value) : value;
    });
  }
}

/** The columns of some inputs. Plain values are one column with no name. */
export function columnsOf(headings, rows) {
  if (!rows.length) return [];
  if (!headings.length) return [{ reference: `\${input}`, values: rows.map(([value]) => value) }];
  return headings.map((name, n) => ({ name, reference: `\${input.${name}}`, values: rows.map((row) => row[n] ?? "") }));
}

export class Places {
  element = h("fieldset", { hidden: true });
  #unused = h("p.note", "No step here uses the inputs, so each of them would read the same page.");
  #texts;
  #earlier;
  #columns = [];

  constructor(data, earlier) {
    this.#earlier = earlier;
    this.#texts = textsOf(data).map(({ command, isAddress, holder, key }) => {
      const text = holder[key];
      const whole = new Place({ title: TITLES[command] ?? "The whole address", text, isAddress });
      const parts = isAddress ? partsOf(text).map((part) => new Place({ ...part, isAddress })) : [];
      return { whole, parts };
    });
    const elements = this.#places.map((place) => place.element);
    fill(this.element, h("legend", "Where each input goes"), h("div.beside", elements), this.#unused);
    this.element.onchange = () => this.#refresh();
    this.show(earlier);
  }

  /** Those that hold a password stay out of it. */
  get #places() {
    return this.#texts
      .flatMap(({ whole, parts }) => [...parts, whole])
      .filter(({ text }) => !text.includes("${secret."));
  }

  /** For new inputs that nothing uses yet, the places that seem meant are chosen. */
  show(columns, { areNew = false } = {}) {
    const places = this.#places;
    const proposals = new Map();
    if (areNew && !places.some((place) => usesInput(place.text) || place.isPicked)) {
      for (const column of columns) {
        const meant = places.find((place) => !proposals.has(place) && place.suits(column));
        proposals.set(meant, column.reference);
      }
    }
    for (const place of places) place.show(columns, this.#earlier, proposals.get(place));
    this.#columns = columns;
    this.#refresh();
  }

  #refresh() {
    for (const { whole, parts } of this.#texts) {
      for (const part of parts) part.element.hidden = whole.wanted !== whole.text;
      whole.showMadeOf(madeOfParts({ whole, parts }));
    }
    const isUsed = this.#texts.map(wantedText).some(usesInput);
    this.#unused.hidden = isUsed || !this.#columns.length;
    this.element.hidden = !this.#columns.length && !this.#places.some(({ text }) => usesInput(text));
  }

  write(data) {
    for (const [position, { holder, key }] of textsOf(data).entries()) holder[key] = wantedText(this.#texts[position]);
  }
}

function wantedText({ whole, parts }) {
  return whole.wanted === whole.text ? madeOfParts({ whole, parts }) : whole.wanted;
}

function madeOfParts({ whole, parts }) {
  const withPart = (text, part) => text.slice(0, part.start) + part.wanted + text.slice(part.start + part.text.length);
  return parts.reduceRight(withPart, whole.text);
}
