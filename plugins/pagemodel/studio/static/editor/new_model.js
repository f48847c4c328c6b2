// What every new model needs: a name, and its schedule started.
import { at, call } from "../api.js";
import { h, labelled, toast } from "../widgets.js";

const NOT_FOUND = 404;

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export function nameControl(value) {
  const pattern = "[\\w\\-]+(\\.[\\w\\-]+)*";
  const title = "Letters, digits, _ and -";
  const input = h("input", { name: "name", value, required: true, pattern, title, maxlength: 200 });
  return labelled("Name", input, title);
}

/** A new DAG may start paused, and then its schedule would mean nothing. It appears some seconds after its file. */
export async function startSchedule(name, tries = 30) {
  try {
    await call("PUT", at`/api/models/${name}/paused`, { paused: false });
  } catch (error) {
    if (error.status === NOT_FOUND && tries) return pause(2000).then(() => startSchedule(name, tries - 1));
    toast(`The schedule is saved, but the model may be paused: ${error.message}`, "problem");
  }
}
