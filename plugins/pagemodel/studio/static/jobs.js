// Waits for a long job of the server's, and shows how far it has come. The job ends when its request does.
import { parsed, Refusal, refusalOf, send } from "./api.js";
import { button, fill, h, toast } from "./widgets.js";

const CUT_OFF = "The connection to Airflow was lost before this was done. Try again.";
const LEFT = "pagemodel-left-job"; // in the tab's storage: the title of a job that has had no answer

/** Says so if the way to this screen has stopped a job. Airflow's frame may not ask before a page is left. */
export function tellOfLeftJob() {
  const title = sessionStorage.getItem(LEFT);
  sessionStorage.removeItem(LEFT);
  if (title) toast(`“${title}” was stopped: its page was left or reloaded, or lost its connection.`, "problem");
}

/** The server's events, each as its name and its data. They end early if the connection breaks. */
async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  while (true) {
    const { value } = await reader.read().catch(() => ({}));
    if (value === undefined) return;
    const events = (unread + value).split("\n\n");
    unread = events.pop();
    for (const event of events) {
      const [, name, data] = /^event: (\w+)\ndata: (.*)$/s.exec(event);
      yield [name, parsed(data)];
    }
  }
}

async function resultOf(url, body, signal, showProgress) {
  const response = await send("POST", url, body, { signal, accept: "text/event-stream" });
  if (!response.ok) throw await refusalOf(response);
  for await (const [name, data] of eventsOf(response)) {
    if (name === "result") return data;
    if (name === "refusal") throw new Refusal(data.status, data.detail);
    if (data) showProgress(data);
  }
  throw new Refusal(0, CUT_OFF);
}

/**
 * Posts to a job's route, and shows its progress in `place`, which is emptied at the end. Resolves to the result, or to
 * null if the job was stopped: by its button, or by closing the dialog that `place` is in.
 */
export async function runJob(place, url, body, title) {
  const stopper = new AbortController();
  const stop = () => stopper.abort();
  const step = h("small");
  const bar = h("progress", { "aria-label": title });
  const showProgress = ({ text, done, total }) => {
    step.textContent = text;
    if (total) Object.assign(bar, { max: total, value: done });
    else bar.removeAttribute("value");
  };
  const heading = h("div.row", h("b.grow", { role: "status" }, title), button("Stop", stop));
  fill(place, h("div.card.job", heading, bar, step, h("small", "Leaving this page stops it.")));
  place.closest("dialog")?.addEventListener("close", stop);
  sessionStorage.setItem(LEFT, title);
  let isCutOff = false;
  try {
    return await resultOf(url, body, stopper.signal, showProgress);
  } catch (error) {
    if (stopper.signal.aborted) return null;
    isCutOff = error.status === 0; // which a reload does before the page is gone
    throw error;
  } finally {
    if (!isCutOff) sessionStorage.removeItem(LEFT);
    fill(place);
  }
}
