// The model being written, the place in it that is previewed, and the way back to earlier versions.
import { at, call } from "../api.js";

export const nameOf = (path) => path.join(".");

/** The list of steps at a path. Two numbers lead into a step: its position, and the way of a fork. */
export function sequenceAt(data, [part, ...inner]) {
  let sequence = Array.isArray(data[part]) ? data[part] : [];
  data[part] = sequence;
  for (let n = 0; n < inner.length; n += 2) sequence = waysOf(sequence[inner[n]])[inner[n + 1]] ?? [];
  return sequence;
}

export function waysOf(step) {
  const ways = step?.fork ?? (step?.collect === undefined ? [] : [step.steps ?? step.collect?.steps]);
  return Array.isArray(ways) ? ways.filter(Array.isArray) : [];
}

export class Draft extends EventTarget {
  #undone = [];
  #done = [];
  #queue = Promise.resolve();
  state = { text: "", data: {}, problems: [], fields: [], defaults: {}, place: ["steps", 0], choices: {} };

  /** `saved` is the file as the API gives it, or null for a new model. */
  constructor(saved) {
    super();
    this.saved = saved;
  }

  get name() {
    return this.saved?.name ?? null;
  }
  get suffix() {
    return this.saved?.file.split(".").at(-1) ?? "yaml";
  }
  get isChanged() {
    return this.state.text !== (this.saved?.text ?? "");
  }
  get canUndo() {
    return this.#done.length > 0;
  }
  get canRedo() {
    return this.#undone.length > 0;
  }

  /** The draft, as the API's routes for drafts take it. */
  get asSent() {
    return { model: this.name, suffix: this.suffix, text: this.state.text };
  }

  /** The query for a route that goes by the rights to this model. */
  query(others = {}) {
    const given = Object.entries({ model: this.name, ...others }).filter(([, value]) => value != null && value !== "");
    return `?${new URLSearchParams(given)}`;
  }

  /** What some edits would make of the draft, which stays as it is until that is adopted. Refuses new mistakes. */
  tried(...edits) {
    return this.#inTurn(() => this.#tried(edits));
  }

  /** Tries and adopts in one turn, so that no other change comes between and is lost. */
  apply(...edits) {
    return this.#inTurn(async () => this.#adopt(await this.#tried(edits), null));
  }

  adopt(tried) {
    return this.#inTurn(() => this.#adopt(tried, null));
  }

  /** `edit` changes a copy of the data, and may give the place to preview. */
  change(edit) {
    return this.#inTurn(() => {
      const data = structuredClone(this.state.data);
      const place = edit(data);
      return this.#take({ data }, Array.isArray(place) ? place : null);
    });
  }

  replaceData(data, place) {
    return this.#inTurn(() => this.#take({ data }, place));
  }

  replaceText(text) {
    return this.#inTurn(() => this.#take({ text }, null));
  }

  /** Resolves once the changes that are under way have been made. */
  settled() {
    return this.#queue;
  }

  preview(place, choices = {}) {
    this.#become({
      ...this.state,
      place: fitted(this.state.data, place),
      choices: { ...this.state.choices, ...choices },
    });
  }

  undo() {
    if (!this.canUndo) return;
    this.#undone.push(this.state);
    this.#become(this.#done.pop());
  }

  redo() {
    if (!this.canRedo) return;
    this.#done.push(this.state);
    this.#become(this.#undone.pop());
  }

  savedAs(file) {
    sessionStorage.removeItem(this.#storageKey);
    this.saved = file;
    this.#become(this.state);
  }

  /** What was not saved before the page was left. Airflow's frame allows no warning on leaving. */
  get leftOver() {
    return JSON.parse(sessionStorage.getItem(this.#storageKey));
  }

  get #storageKey() {
    return `pagemodel draft ${this.name ?? ""}`;
  }

  #inTurn(work) {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }

  #checked(change) {
    return call("POST", at`/api/drafts`, { ...this.asSent, ...change });
  }

  async #tried(edits) {
    const data = structuredClone(this.state.data);
    for (const edit of edits) edit(data);
    const answer = await this.#checked({ data });
    const known = this.state.problems.map(({ text }) => text);
    const added = answer.problems.map(({ text }) => text).filter((text) => !known.includes(text));
    if (added.length) throw new Error(added.join("\n"));
    return answer;
  }

  async #take(change, place) {
    this.#adopt(await this.#checked(change), place);
  }

  #adopt(answer, place) {
    const before = this.state;
    if (answer.text === before.text && before.text) return;
    const wasAtEnd = nameOf(before.place) === nameOf(endOf(before.data));
    if (before.text) this.#done.push(before);
    this.#undone = [];
    const wanted = place ?? (wasAtEnd ? endOf(answer.data) : before.place);
    this.#become({ ...answer, place: fitted(answer.data, wanted), choices: before.choices });
  }

  #become(state) {
    this.state = state;
    const kept = { text: state.text, revision: this.saved?.revision };
    if (this.isChanged) sessionStorage.setItem(this.#storageKey, JSON.stringify(kept));
    else sessionStorage.removeItem(this.#storageKey);
    this.dispatchEvent(new Event("change"));
  }
}

const endOf = (data) => ["steps", Array.isArray(data?.steps) ? data.steps.length : 0];

function fitted(data, place) {
  if (!data) return place;
  const sequence = sequenceAt(structuredClone(data), place.slice(0, -1));
  if (!sequence.length) return place.length > 2 ? fitted(data, [...place.slice(0, -3), place.at(-3) + 1]) : endOf(data);
  return [...place.slice(0, -1), Math.min(place.at(-1), sequence.length)];
}
