// Changes a model's schedule with the editor's controls, and saves it at once.
import { at, call, get } from "../api.js";
import { Draft } from "../editor/draft.js";
import { scheduleControl, zoneControl } from "../editor/schedule.js";
import { ask, h, toast } from "../widgets.js";

export async function askForSchedule(model, refresh) {
  const [saved, { models }] = await Promise.all([get(at`/api/models/${model.name}`), get(at`/api/models`)]);
  const draft = new Draft(saved);
  // `replaceText` would drop the unsaved changes that the editor keeps of this model.
  draft.state = await call("POST", at`/api/drafts`, { ...draft.asSent, text: saved.text });
  const { schedule, timezone } = draft.state.data;
  const others = models.filter(({ name, state }) => name !== model.name && state !== "deleted").map(({ name }) => name);
  const controls = [scheduleControl(schedule, others), zoneControl(timezone)];
  const submit = async () => {
    const { text } = await draft.tried(...controls.map(({ edit }) => edit));
    if (text === saved.text) return;
    await call("PUT", at`/api/models/${model.name}`, { text, revision: saved.revision, suffix: draft.suffix });
    toast("The schedule is saved.");
    await refresh();
  };
  const content = [
    controls.map(({ element }) => element),
    model.state === "paused" && h("p.quiet", "The model is paused, and stays so until you choose Resume."),
  ];
  void ask(`Schedule of ${model.name}`, content, { confirm: "Save", submit });
}
