// Saving and running the draft.
import { at, call, get } from "../api.js";
import { clickOutsideFrame, replaceAddress } from "../outer_links.js";
import { ask, h, toast } from "../widgets.js";
import { listed } from "./controls.js";
import { entriesOf } from "./delivery.js";
import { fieldNamesOf } from "./fields.js";
import { nameControl, startSchedule } from "./new_model.js";
import { hasSchedule, scheduleForm } from "./schedule.js";

const [CONFLICT, READ_ONLY] = [409, 423];

const LIKELY_KEYS = ["url", "id", "sku"];

let starting = null;

/** Resolves once a new model's schedule has been started, which leaving the page would break off. */
export const scheduleStarted = () => starting;

/** The fields that are read after the last list, and so are each record's own. */
function innermostFields(steps) {
  const start = steps.findLastIndex((step) => !step?.extract);
  return steps.slice(Math.max(start, 0)).flatMap(fieldNamesOf);
}

/** A field that is named like a key, and has another value in each of the records so far. */
function likelyKey({ data, fields }, records) {
  const own = innermostFields(listed(data.steps)).filter((name) => fields.includes(name));
  const tellsApart = (name) => new Set([null, ...records.map((record) => record[name] ?? null)]).size > records.length;
  const isTried = (name) => name === "url" || records.length > 1;
  return LIKELY_KEYS.find((name) => own.includes(name) && isTried(name) && tellsApart(name)) ?? "";
}

function refuseProblems({ problems, data }) {
  if (problems.length) throw new Error(problems.map(({ where, text }) => `${where}: ${text}`).join("\n"));
  if (!data.steps?.length) throw new Error("The model has no steps yet.");
}

/** Writes a version of the draft, which it then becomes. With no `revision` the file is a new one. */
async function put(draft, version, name, revision) {
  refuseProblems(version);
  const file = await call("PUT", at`/api/models/${name}`, { text: version.text, revision, suffix: draft.suffix });
  if (!revision) await draft.adopt(version);
  draft.savedAs(file);
  replaceAddress(at`/editor?model=${name}`);
  toast(`Saved as ${file.file}.`);
  if (!hasSchedule(version.data)) return true;
  if (!revision) starting = startSchedule(name);
  else if (await isPaused(name)) toast(`${name} stays paused. Its schedule waits until you resume it on its page.`);
  return true;
}

const isPaused = (name) =>
  get(at`/api/models/${name}/overview`).then(
    ({ state }) => state === "paused",
    () => false,
  );

function download(draft, name, text = draft.state.text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/yaml" }));
  clickOutsideFrame({ href, download: `${name}.${draft.suffix}` });
}

async function store(draft, version, name, revision) {
  try {
    return await put(draft, version, name, revision);
  } catch (error) {
    if (error.status === CONFLICT && revision) return resolveConflict(draft, error);
    if (error.status !== READ_ONLY) throw error;
    const submit = () => download(draft, name, version.text);
    await ask("The model cannot be saved here", h("p", error.message), { confirm: "Download my version", submit });
    return false;
  }
}

async function resolveConflict(draft, error) {
  const mine = h("button", { type: "button", onclick: () => download(draft, draft.name) }, "Download my version");
  const advice = h("p.quiet", "Nothing was overwritten. After loading theirs, Undo brings yours back.");
  const submit = async () => {
    const newer = await get(at`/api/models/${draft.name}`);
    await draft.replaceText(newer.text);
    draft.savedAs(newer);
  };
  await ask("There is a newer version", [h("p", error.message), advice, mine], { confirm: "Load theirs", submit });
  return false;
}

/** Asks for a name and a schedule. Those reach the draft only once its file is written. */
async function saveAsNew(draft, { title, confirm, about, proposedName, proposedKey }) {
  refuseProblems(draft.state);
  const { content, edits } = await scheduleForm(draft, proposedKey);
  const name = nameControl(proposedName);
  name.control.select(); // so that typing replaces it
  const submit = async () => store(draft, await draft.tried(...edits), name.control.value, null);
  return ask(title, [about, name, content], { confirm, submit });
}

/** Resolves to whether the file now holds the draft. */
export async function save(draft, { records, shortfall }, confirm = "Save") {
  if (draft.saved) return !draft.isChanged || store(draft, draft.state, draft.name, draft.saved.revision);
  const about = shortfall && h("p.note", shortfall);
  return saveAsNew(draft, { title: "Save the model", confirm, about, proposedKey: likelyKey(draft.state, records) });
}

export function saveCopy(draft) {
  const sends = ["deliver", "notify"].some((key) => entriesOf(draft.state, key).length > 0);
  const about = h(
    "p.quiet",
    `${draft.name} stays as it was last saved, and keeps its records. You go on in the copy, which starts with none.`,
    sends && " The copy delivers and notifies as the original does.",
  );
  return saveAsNew(draft, { title: "Save as a copy", confirm: "Save", about, proposedName: `${draft.name}_copy` });
}

/** Airflow runs no paused DAG, so a run resumes it. */
async function mayResume(draft) {
  if (!draft.saved || !hasSchedule(draft.state.data) || !(await isPaused(draft.name))) return true;
  const text = h("p", "Running it resumes it, so that it will run by its schedule again.");
  return ask(`${draft.name} is paused`, text, { confirm: "Resume and run" });
}

export async function run(draft, results) {
  const wish = { unless_begun: !draft.saved }; // a new model's schedule may be due at once
  if (!(await mayResume(draft)) || !(await save(draft, results, "Save and run"))) return;
  location.assign((await call("POST", at`/api/models/${draft.name}/runs`, wish)).page);
}
