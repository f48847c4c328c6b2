// Where a model's records are sent, and who hears of its runs.
import { at, get } from "../api.js";
import { button, h, labelled } from "../widgets.js";
import { askAndApply, checkbox, choice, ifChanged, isSame, listed, setAt, ticked } from "./controls.js";
import { isTrue } from "./forms.js";
import { isMapping } from "./yaml.js";

const EVENTS = { changes: "records have changed", failure: "a run has failed", held: "a run is held" };
const CONTENTS = { records: "The records of that run", current: "All current records", changes: "What has changed" };
const FORMATS = { csv: "CSV", xlsx: "Excel", json: "JSON", jsonl: "JSON Lines", parquet: "Parquet" };
const USUAL_PATH = `\${run.date}/\${run.id}.jsonl`;
const SUFFIX = /[^.]*$/;

// Each part's `kinds` are the keys that name a connection. `onlyFor` has the keys that go with one kind alone.
const DELIVER = {
  key: "deliver",
  title: "Send the records that each run stores",
  kinds: { folder: "Folder", warehouse: "Warehouse" },
  onlyFor: { path: "folder", overwrite: "folder" },
  adding: "Add a destination",
  options: deliveryOptions,
};
const NOTIFY = {
  key: "notify",
  title: "Say how a run went",
  kinds: { to: "Slack, Teams or e-mail", webhook: "Webhook" },
  onlyFor: { every_change: "webhook" },
  adding: "Add a recipient",
  options: notificationOptions,
};

function deliveryOptions(entry) {
  const path = entry.path ?? USUAL_PATH;
  const suffix = SUFFIX.exec(path)[0];
  const send = choice("send", Object.entries(CONTENTS), entry.send);
  const format = choice("format", Object.entries({ [suffix]: suffix, ...FORMATS }), suffix);
  const formatLabel = labelled("As", format);
  return {
    element: h("div.beside", labelled("What", send), formatLabel),
    edits: [ifChanged(["send"], () => send.value), ifChanged(["path"], () => path.replace(SUFFIX, format.value))],
    onKind: (kind) => formatLabel.toggleAttribute("hidden", kind !== "folder"),
  };
}

function notificationOptions(entry) {
  const events = listed(entry.on ?? Object.keys(EVENTS)).map((event) => String(event).toLowerCase());
  const boxes = Object.keys(EVENTS).map((event) => checkbox(event, events.includes(event)));
  const every = checkbox("every_change", isTrue(entry.every_change));
  const everyLabel = ticked(every, "with every change, not only the first few");
  const readEvents = () => boxes.filter((box) => box.checked).map((box) => box.name);
  const labels = boxes.map((box) => ticked(box, `when ${EVENTS[box.name]}`));
  return {
    element: h("div", labels, everyLabel),
    edits: [ifChanged(["on"], readEvents), ifChanged(["every_change"], () => every.checked || "")],
    onKind: (kind) => everyLabel.toggleAttribute("hidden", kind !== "webhook"),
  };
}

/** A choice among the connections that the user may know of, or else a name to type. */
function connectionControl(part, entry, connections) {
  const options = Object.entries(part.kinds).flatMap(([kind, words]) => {
    const names = new Set([...connections[kind], ...listed(entry[kind])]);
    return [...[...names].map((name) => [`${kind}:${name}`, `${words}: ${name}`]), [`${kind}:`, `${words}, by name…`]];
  });
  const given = Object.keys(part.kinds).find((kind) => entry[kind]);
  const list = choice("connection", options, `${given}:${entry[given]}`);
  const typed = h("input", { name: "connection_name", required: true });
  const typedLabel = labelled("Its name", typed, "As your administrator gave it. Without it no run starts.");
  const read = () => {
    const [kind, name] = list.value.split(":");
    return { kind, name: name || typed.value.trim() };
  };
  const refresh = () => {
    typed.disabled = !list.value.endsWith(":");
    typedLabel.hidden = typed.disabled;
  };
  return { element: [labelled("To", list), typedLabel], read, refresh };
}

/** One destination or recipient. The keys that it has no control for stay as they are. */
function entryControl(part, entry, connections) {
  const connection = connectionControl(part, entry, connections);
  const options = part.options(entry);
  const remove = button("Remove", () => element.remove());
  const element = h("div.card.entry", connection.element, options.element, remove);
  element.onchange = () => {
    connection.refresh();
    options.onKind(connection.read().kind);
  };
  element.onchange();
  const read = () => {
    const { kind, name } = connection.read();
    const changed = kind in entry ? { ...entry } : { [kind]: name, ...entry };
    for (const other of Object.keys(part.kinds)) setAt(changed, [other], other === kind ? name : "");
    for (const edit of options.edits) edit(changed);
    if (kind in entry) return changed;
    for (const [key, only] of Object.entries(part.onlyFor)) if (only !== kind) delete changed[key];
    return changed;
  };
  return { element, read };
}

/** The entries that apply: the model's own, or the folder's. A mapping that names nobody adds to the folder's. */
export function entriesOf({ data, defaults }, key) {
  if (!(key in data)) return listed(defaults[key]);
  const kinds = Object.keys({ ...DELIVER.kinds, ...NOTIFY.kinds });
  const isAddition = isMapping(data[key]) && isMapping(defaults[key]) && !kinds.some((kind) => kind in data[key]);
  return listed(isAddition ? { ...defaults[key], ...data[key] } : data[key]);
}

function partControl(part, state, connections) {
  const controls = entriesOf(state, part.key).map((entry) => entryControl(part, Object(entry), connections));
  const holder = h("div.entries", ...controls.map(({ element }) => element));
  const add = button(part.adding, () => {
    const control = entryControl(part, {}, connections);
    controls.push(control);
    holder.append(control.element);
    control.element.querySelector("select").focus();
  });
  const read = () => controls.filter(({ element }) => holder.contains(element)).map((control) => control.read());
  const before = read();
  const hasDefaults = listed(state.defaults[part.key]).length > 0;
  const edit = (data) => {
    const entries = read();
    if (isSame(entries, before)) return;
    if (entries.some(({ on }) => on?.length === 0)) throw new Error("Tick when a recipient is told, or remove it.");
    if (!entries.length) setAt(data, [part.key], hasDefaults ? [] : "");
    else data[part.key] = entries.length === 1 && !Array.isArray(data[part.key]) ? entries[0] : entries;
  };
  const isInherited = hasDefaults && !(part.key in state.data);
  const note =
    isInherited && h("p.quiet", "These are the folder's defaults. A change here holds for this model alone.");
  return { element: h("fieldset", { name: part.key }, h("legend", part.title), note, holder, add), edit };
}

export async function editDelivery(draft) {
  const connections = await get(at`/api/connections` + draft.query());
  const controls = [DELIVER, NOTIFY].map((part) => partControl(part, draft.state, connections));
  const content = [
    h("p.quiet", "An administrator sets these connections up. Those that you may see are listed."),
    controls.map(({ element }) => element),
  ];
  const edits = controls.map(({ edit }) => edit);
  return askAndApply(draft, "Delivery and notifications", content, edits);
}
