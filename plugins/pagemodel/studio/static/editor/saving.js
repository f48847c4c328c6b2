// Saving, scheduling and running the draft.
import { at, call, get } from "../api.js";
import { ask, h, labelled, toast } from "../widgets.js";

const SCHEDULES = {
  "": "Only when I start it",
  "15m": "Every 15 minutes",
  "@hourly": "Every hour",
  "0 6 * * *": "Every day at 6:00",
  "0 6 * * 1": "Every Monday at 6:00",
};
const OTHER = "other";
const [NOT_FOUND, CONFLICT, READ_ONLY] = [404, 409, 423];

function scheduleControl(given) {
  const now = typeof given === "object" && given ? JSON.stringify(given) : (given ?? "");
  const options = Object.entries({ ...SCHEDULES, [OTHER]: "Another schedule…" });
  const list = h("select", { name: "preset" }, ...options.map(([value, text]) => h("option", { value }, text)));
  const own = h("input", { name: "schedule", placeholder: "30 7 * * 1-5", "aria-label": "Cron or interval" });
  [list.value, own.value] = now in SCHEDULES ? [now, ""] : [OTHER, now];
  list.onchange = () => {
    own.hidden = list.value !== OTHER;
  };
  list.onchange();
  const read = () => (list.value === OTHER ? own.value.trim() : list.value);
  return { element: [labelled("Run", list), own], read, now };
}

/** A field that holds a different web address in each of the records so far, and is read last. */
function likelyKey({ data, fields }, records) {
  const urls = new Set(records.map((record) => record.url));
  const readLast = Array.isArray(data.steps) && data.steps.at(-1)?.extract?.url !== undefined;
  return readLast && fields.includes("url") && urls.size === records.length && !urls.has(null) ? "url" : "";
}

function settingsForm(draft, records) {
  const { data, fields } = draft.state;
  const schedule = scheduleControl(data.schedule);
  const key = [data.key ?? []].flat().join(", ");
  const chosen = key || (draft.saved ? "" : likelyKey(draft.state, records));
  const options = [...new Set(["", key, ...fields])].map((value) =>
    h("option", { value, selected: value === chosen }, value || "All of their fields"),
  );
  const hint = "With a key, each record has a history. Of two with the same key, the first is kept.";
  const content = [
    labelled("Description", h("input", { name: "description", value: data.description })),
    schedule.element,
    labelled("Records are told apart by", h("select", { name: "key" }, options), hint),
  ];
  const apply = (values) =>
    draft.change((changed) => {
      const set = (name, value, old) => {
        if (value === old) return;
        if (value === "") delete changed[name];
        else changed[name] = name === "key" ? value.split(", ") : value;
      };
      set("description", values.description, data.description ?? "");
      set("key", values.key, key);
      set("schedule", schedule.read(), schedule.now);
      if (schedule.read() === schedule.now) return;
      if (schedule.read().startsWith("{")) changed.schedule = { $yaml: schedule.read() };
      else if (schedule.read().includes("*")) changed.timezone ??= Intl.DateTimeFormat().resolvedOptions().timeZone;
    });
  return { content, apply };
}

function refuseProblems({ problems, data }) {
  if (problems.length) throw new Error(problems.map(({ where, text }) => `${where}: ${text}`).join("\n"));
  if (!data.steps?.length) throw new Error("The model has no steps yet.");
}

async function put(draft, name, revision) {
  refuseProblems(draft.state);
  const schedule = JSON.stringify(draft.state.data.schedule);
  draft.savedAs(await call("PUT", at`/api/models/${name}`, { text: draft.state.text, revision }));
  history.replaceState(null, "", at`/editor?model=${name}`);
  toast(`Saved as ${draft.saved.file.split("/").at(-1)}.`);
  if (schedule !== undefined && schedule !== draft.scheduleWhenOpened) {
    draft.scheduleWhenOpened = schedule;
    resume(name);
  }
  return true;
}

/** A new DAG may start paused, and then its schedule would mean nothing. It appears some seconds after its file. */
async function resume(name, tries = 30) {
  try {
    await call("PUT", at`/api/models/${name}/paused`, { paused: false });
  } catch (error) {
    if (error.status === NOT_FOUND && tries) setTimeout(() => resume(name, tries - 1), 2000);
    else toast(`The schedule is saved, but the model may be paused: ${error.message}`, "problem");
  }
}

function download(draft, name) {
  const href = URL.createObjectURL(new Blob([draft.state.text], { type: "application/yaml" }));
  h("a", { href, download: `${name}.${draft.suffix}` }).click();
}

const offerDownload = (draft, name, title, why) =>
  ask(title, h("p", why), { confirm: "Download my version", submit: () => download(draft, name) }).then(() => false);

async function saveAs(draft, name, revision) {
  try {
    return await put(draft, name, revision);
  } catch (error) {
    if (error.status === READ_ONLY) return offerDownload(draft, name, "The model cannot be saved here", error.message);
    if (error.status === CONFLICT && revision) return resolveConflict(draft, error);
    throw error;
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

/** Resolves to whether the file now holds the draft. */
export function save(draft, records, confirm = "Save") {
  if (draft.saved) return draft.isChanged ? saveAs(draft, draft.name, draft.saved.revision) : Promise.resolve(true);
  refuseProblems(draft.state);
  const { content, apply } = settingsForm(draft, records);
  const name = h("input", { name: "name", required: true, pattern: "[\\w\\-]+(\\.[\\w\\-]+)*", maxlength: 200 });
  const submit = async (values) => {
    await apply(values);
    return saveAs(draft, values.name, null);
  };
  return ask("Save the model", [labelled("Name", name, "Letters, digits, _ and -"), content], { confirm, submit });
}

export function editSettings(draft, records) {
  const { content, apply } = settingsForm(draft, records);
  return ask("Schedule and key", content, { confirm: "Apply", submit: apply });
}

export async function run(draft, records) {
  if (!(await save(draft, records, "Save and run"))) return;
  location.assign((await call("POST", at`/api/models/${draft.name}/runs`, {})).page);
}
