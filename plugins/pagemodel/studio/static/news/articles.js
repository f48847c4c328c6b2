// A news robot's newest articles, their number per day, its keywords, and the feeds that follow it.
import { at, call, get, query } from "../api.js";
import { zone } from "../clock.js";
import { modelLink, trail } from "../inspection/parts.js";
import { ask, button, count, empty, fill, h, labelled, region, table, time } from "../widgets.js";
import { readingList } from "./reading.js";

const NOTHING_FITS =
  "This feed is empty so far. If you expected articles in it, end it and check the spelling of its section and keyword.";

const newest = (model, wish = {}) => get(at`/api/models/${model}/newest` + query(wish));

// These days are of the studio's time zone already, so no other may shift them.
const dayText = (day) =>
  new Date(day).toLocaleDateString(undefined, { month: "short", day: "numeric", timeZone: "UTC" });

function bars(title, days, key, noun) {
  const most = Math.max(...days.map((day) => day[key] ?? 0));
  const columns = days.map((day) => {
    const said = `${dayText(day.day)}: ${count(day[key] ?? 0, noun)}`;
    const bar = h("span", day[key] > 0 && h("small", count(day[key])));
    bar.style.height = `${(100 * day[key]) / most}%`;
    return h("li", { title: said, "aria-label": said }, bar);
  });
  const marks = [0, days.length >> 1, days.length - 1].map((n) => h("small", dayText(days[n].day)));
  return h("figure.card", h("figcaption", title), h("ol.bars", columns), h("div.marks", marks));
}

async function figures(model) {
  const days = await get(at`/api/models/${model}/days?zone=${zone}`);
  if (!days.some((day) => day.articles)) return h("div.card", empty("No article was published in the last 30 days."));
  return [
    bars("Articles per day", days, "articles", "article"),
    bars("Mean length in words", days, "mean_words", "word"),
  ];
}

async function keywords(model) {
  const found = await get(at`/api/models/${model}/keywords`).catch((error) => {
    if (error.status !== 400) throw error;
    return []; // its records have no text
  });
  if (!found.length) return h("div.card", empty("No phrase stands out in the recent records."));
  const search = (phrase) => h("a", { href: at`/models/${model}/records?q=${phrase}` }, phrase);
  const rows = found.map(({ phrase, recent, earlier }) => [search(phrase), count(recent), count(earlier)]);
  return table(["Phrase", "In recent records", "In earlier ones"], rows);
}

async function subscribe(model, again) {
  const { articles } = await newest(model);
  const sections = [...new Set(articles.flatMap((article) => article.sections))].sort();
  const offers = sections.map((name) => h("option", name));
  const fields = [
    labelled(
      "Section",
      h("input", { name: "section", list: "sections" }),
      `Its name on the site, such as ${sections[0] ?? "Sport"}, or a folder in the addresses. Empty: all.`,
    ),
    h("datalist", { id: "sections" }, offers),
    labelled("Keyword", h("input", { name: "keyword" }), "A word or phrase in the article. Empty: any."),
    h("label.inline", h("input", { type: "checkbox", name: "match_case" }), "Match its case: WHO is not who"),
  ];
  const submit = async (wish) => {
    const fitting = await newest(model, wish);
    const { path } = await call("POST", at`/api/models/${model}/subscriptions`, wish);
    return { path, isEmpty: fitting.articles.length === 0 };
  };
  const made = await ask("New feed", fields, { confirm: "Make its address", submit });
  if (!made) return;
  const address = h("input", {
    value: new URL(made.path, location.href),
    readonly: true,
    onfocus: () => address.select(),
  });
  const warning = "Copy it into your feed reader now: it is not shown again. Anyone who has it can read these records.";
  const content = [labelled("Atom", address, warning), made.isEmpty && h("p.notice", NOTHING_FITS)];
  await ask("The feed's address", content, { confirm: "Done", cancellable: false });
  await again();
}

async function feeds(model, mayShare, again) {
  const known = await get(at`/api/models/${model}/subscriptions`);
  const end = (id) => {
    const warning = h("p", "Its address stops working for everyone who has it, and cannot be brought back.");
    const submit = () => call("DELETE", at`/api/models/${model}/subscriptions/${id}`).then(again);
    return ask("End this feed?", warning, { confirm: "End the feed", kind: "danger", submit });
  };
  const rows = known.map(({ id, section, keyword, match_case, created_by, created_at }) => [
    section ?? h("span.quiet", "All"),
    keyword ? [h("div", keyword), match_case && h("small", "Case matters")] : h("span.quiet", "Any"),
    [h("div", created_by), h("small", time(created_at))],
    mayShare && button("End…", () => end(id)),
  ]);
  return [
    known.length ? table(["Section", "Keyword", "Made by", ""], rows) : h("div.card", empty("Nobody follows it yet.")),
    mayShare &&
      h(
        "p",
        button("New feed…", () => subscribe(model, again)),
      ),
  ];
}

function part(content) {
  const element = h("section");
  const showPart = region(element);
  const load = () => showPart(() => content(load));
  load();
  return element;
}

export default function show(main, { model, mayShare }) {
  fill(
    main,
    trail(modelLink(model)),
    h("h1", "Articles and feeds"),
    h("h2", "Newest articles"),
    part(async () => readingList(model, await newest(model))),
    h("h2", "The last 30 days ", h("small", `in the time zone ${zone}`)),
    part(() => figures(model)),
    h("h2", "Keywords"),
    part(() => keywords(model)),
    h("h2", "Feeds"),
    part((again) => feeds(model, mayShare, again)),
  );
}
