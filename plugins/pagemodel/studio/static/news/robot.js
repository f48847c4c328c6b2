// Makes a news robot from an address: shows what was found there, and saves and runs it.
import { at, call, get, query } from "../api.js";
import { nameControl, startSchedule } from "../editor/new_model.js";
import { hasSchedule, scheduleControl, zoneControl } from "../editor/schedule.js";
import { runJob } from "../jobs.js";
import { notice, start } from "../operations/parts.js";
import { clickOutsideFrame, replaceAddress } from "../outer_links.js";
import { button, count, fill, h, labelled, loading, problem, table } from "../widgets.js";

const READ_ONLY = 423;
const PLACES = {
  feed: "Feed",
  sitemap: "Sitemap",
  "news sitemap": "News sitemap",
  list: "Page of stories",
  "paged list": "Pages of stories",
};
const ABOUT =
  "A news robot visits a site on a schedule, and stores each new article once. Give the address of the front page, " +
  "or of one section.";
const NO_WAY_BACK =
  "No way back to older stories was found. Run it often, or a story may leave the site's lists between two runs.";

function sampleArticle({ url, title, published, section, characters, beginning }) {
  const facts = [published?.slice(0, 10) ?? "No date", section, count(characters, "character"), url];
  const isCut = characters > [...beginning].length;
  return h(
    "li",
    h("h3", title ?? "No title"),
    h("small", facts.filter(Boolean).join(" · ")),
    h("p", beginning, isCut && "…"),
  );
}

function leftOut(urls, why) {
  if (!urls.length) return null;
  const list = h(
    "ul",
    urls.map((url) => h("li", url)),
  );
  return h("details.notice.doubtful", h("summary", `Left out, ${why}: ${count(urls.length, "page")}`), list);
}

function findings(robot) {
  const places = robot.places.map(({ kind, url }) => [PLACES[kind] ?? kind, url]);
  return h(
    "div",
    h("h2", "Check that these are articles"),
    h("ul.lists.card", robot.sample.map(sampleArticle)),
    h("h2", "Where the robot will look for new ones"),
    table(["Kind", "Address"], places),
    leftOut(robot.unavailable, "as the site did not answer"),
    leftOut(robot.unopened, "as there was no time to see whether they are sections"),
    !robot.reaches_older_stories && notice("doubtful", NO_WAY_BACK),
  );
}

/** What follows the saving. The model is there by now, so a failure must not lead back to the form. */
async function setGoing(place, name, data, runsNow) {
  const page = at`/models/${name}`;
  fill(place, h("h2", `Saved as ${name}`), loading("Waiting for Airflow to take it up…"));
  try {
    if (runsNow) return await start({ name }, { unless_begun: true });
    if (hasSchedule(data)) await startSchedule(name);
    location.assign(page);
  } catch (error) {
    const link = h("a.button", { href: page }, "Open its page");
    fill(place, h("h2", `Saved as ${name}`), notice("bad", `It has not been started. ${error.message}`, link));
  }
}

function downloadButton(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  return button("Download the robot", () => clickOutsideFrame({ href, download: `${name}.yaml` }));
}

function archiveControl() {
  const box = h("input", { type: "checkbox", name: "archive" });
  const hint = "Needed to load its runs into a corpus. It cannot be made up later, since an article is read only once.";
  const edit = (data) => {
    if (box.checked) data.archive = true;
  };
  return { element: h("div", h("label.inline", box, "Archive what each run sees"), h("small", hint)), edit };
}

async function savingForm({ name: proposed, text }) {
  const [{ data }, { models }] = await Promise.all([call("POST", at`/api/drafts`, { text }), get(at`/api/models`)]);
  const others = models.filter(({ state }) => state !== "deleted").map(({ name }) => name);
  const name = nameControl(proposed);
  const controls = [scheduleControl(data.schedule, others), zoneControl(data.timezone), archiveControl()];
  const complaint = h("p.complaint", { role: "alert" });
  const runner = h("button.primary", "Save and run");
  const save = async (runsNow) => {
    const wanted = structuredClone(data);
    for (const { edit } of controls) edit(wanted);
    const draft = await call("POST", at`/api/drafts`, { text, data: wanted });
    try {
      await call("PUT", at`/api/models/${name.control.value}`, { text: draft.text });
    } catch (error) {
      if (error.status !== READ_ONLY) throw error;
      return fill(complaint, error.message, "\n", downloadButton(name.control.value, draft.text));
    }
    await setGoing(place, name.control.value, wanted, runsNow);
  };
  const onsubmit = async (event) => {
    event.preventDefault();
    if (form.querySelector("[aria-busy]")) return;
    event.submitter.setAttribute("aria-busy", "true");
    await save(event.submitter === runner).catch((error) => fill(complaint, error.message));
    event.submitter.removeAttribute("aria-busy");
  };
  const form = h(
    "form",
    { onsubmit },
    h("h2", "Keep this robot"),
    name,
    controls.map(({ element }) => element),
    complaint,
    h("div.row", runner, h("button", "Save")),
  );
  const place = h("div.card.keeping", form);
  return place;
}

export default function show(main) {
  const outcome = h("div");
  const address = h("input", { required: true, placeholder: "https://news.example/", inputmode: "url" });
  address.value = new URLSearchParams(location.search).get("url") ?? "";
  const looker = h("button.primary", "Find its articles");
  const look = async () => {
    replaceAddress(query({ url: address.value })); // so that a reload keeps it
    const robot = await runJob(outcome, at`/api/robots`, { url: address.value }, "Looking for articles…");
    if (robot) fill(outcome, h("div.robot", findings(robot), await savingForm(robot)));
  };
  const onsubmit = async (event) => {
    event.preventDefault();
    looker.disabled = true;
    await look().catch((error) => fill(outcome, problem(error)));
    looker.disabled = false;
  };
  const field = labelled("The site's address", address);
  field.classList.add("grow");
  fill(
    main,
    h("div.heading", h("h1", "New news robot"), h("p.quiet", ABOUT)),
    h("form.row.address", { onsubmit }, field, looker),
    outcome,
  );
  address.focus();
}
