import { at, get } from "../api.js";
import { airflowLink, empty, fill, h, loading, problem, withCode } from "../widgets.js";
import { modelLink } from "./parts.js";

const LIST_PAUSE = 3000;
const PICTURE_PAUSE = 700;
const SILENCES_BEFORE_SAYING_SO = 2;

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export default async function show(main) {
  const list = h("nav.choices", { "aria-label": "Open browsers" });
  const stage = h("section.card.stage", empty("Choose a browser to watch it."));
  const split = h("div.split", list, stage);
  const notes = h("div", loading());
  const choices = new Map();
  let watched;

  const choose = (browser) => {
    const view = h("div");
    watched = browser.id;
    for (const [id, choice] of choices) choice.setAttribute("aria-current", id === watched);
    fill(stage, view);
    watch(browser, view);
  };
  // Buttons stay in place between rounds, or they would lose the focus and swallow clicks.
  const update = ({ browsers, without_browser: without }) => {
    for (const [id, choice] of choices) {
      if (browsers.some((browser) => browser.id === id)) continue;
      choice.remove();
      choices.delete(id);
    }
    for (const browser of browsers) {
      if (!choices.has(browser.id)) choices.set(browser.id, list.appendChild(choiceOf(browser, choose)));
      if (browser.url) choices.get(browser.id).lastChild.textContent = browser.url;
    }
    split.hidden = !browsers.length;
    fill(notes, browsers.length ? withoutBrowser(without) : noBrowsers(without));
  };

  split.hidden = true;
  const hint = "The browsers that crawls have open. Watching one does not disturb it.";
  fill(main, h("div.heading", h("h1", "Browsers"), h("p.quiet", hint)), split, notes);
  for (;;) {
    if (!document.hidden) await get(at`/api/sessions`).then(update, (error) => fill(notes, problem(error)));
    await pause(LIST_PAUSE);
  }
}

const choiceOf = (browser, choose) =>
  h(
    "button.choice",
    { type: "button", onclick: () => choose(browser) },
    h("b", browser.model),
    h("small", `${browser.run} · task ${browser.task}`),
    h("small", "Its page is not known yet"),
  );

const withoutBrowser = (models) =>
  models.length > 0 &&
  h(
    "p.quiet",
    "Running without a browser: ",
    models.map((model, n) => [n > 0 && ", ", modelLink(model)]),
  );

function noBrowsers(without) {
  const why =
    "One is listed here while a crawl uses it. With `engine: auto`, the default, a crawl reads most pages by plain " +
    "HTTP, and often has no browser open. Set `engine: browser` to watch every page.";
  return h("div.card", empty(h("h2", "No browser is open"), h("p", withCode(why)), withoutBrowser(without)));
}

/** Until the browser closes, or `view` leaves the page. */
async function watch({ id, model, run, log, url }, view) {
  const state = h("span.badge", "connecting");
  const place = h("code.grow", url);
  const picture = h("img", { alt: `What the browser of ${model} shows` });
  const screen = h("div.screen", loading("Asking the browser…"));
  const links = [h("a", { href: at`/runs/${run}` }, "Run"), log && airflowLink("Task log", log)];
  fill(view, h("div.row", state, place, links), screen);
  const say = (text, status = "") => {
    state.textContent = text;
    state.dataset.status = status;
  };
  for (let silences = 0; view.isConnected; await pause(PICTURE_PAUSE)) {
    if (document.hidden) continue;
    try {
      const seen = await get(at`/api/runs/${run}/sessions/${id}`);
      silences = seen.url === null ? silences + 1 : 0;
      if (seen.url !== null) {
        say("live", "running");
        place.textContent = seen.url;
      }
      if (seen.picture) picture.src = seen.picture;
      if (seen.picture && !picture.isConnected) fill(screen, picture);
      if (seen.withheld) fill(screen, empty(h("p", seen.withheld)));
      else if (silences >= SILENCES_BEFORE_SAYING_SO) {
        say("no answer", "held");
        const why =
          "The browser does not answer. Its page may hang, or it may belong to a WebDriver other than Airflow's.";
        if (!picture.isConnected) fill(screen, empty(h("p", why)));
      }
    } catch (error) {
      const closed = error.status === 404;
      say(closed ? "closed" : "no answer", closed ? "" : "held");
      fill(screen, closed ? empty(error.message) : problem(error));
      if (error.status >= 400 && error.status < 500) return;
    }
  }
}
