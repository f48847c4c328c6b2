import { at, get, query } from "../api.js";
import { replaceAddress } from "../outer_links.js";
import { button, count, empty, fill, h, region, table, time } from "../widgets.js";
import { modelLink, trail } from "./parts.js";
import { showRecord } from "./timeline.js";
import { shortValue } from "./values.js";

const TYPING_PAUSE = 300;

export default function show(main, { model }) {
  const asked = new URLSearchParams(location.search);
  if (asked.has("key")) return showRecord(main, model, asked.get("key"));

  const results = h("div");
  const showResults = region(results);
  let timer;
  const search = (trodden = []) => {
    clearTimeout(timer);
    const wanted = { q: words.value.trim() || null, removed: which.value || null };
    replaceAddress(location.pathname + query(wanted));
    return showResults(() => page(model, wanted, trodden, search));
  };
  const oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_PAUSE);
  };
  const hint = "Search in every field";
  const words = h("input.grow", { type: "search", placeholder: hint, "aria-label": hint, maxlength: 500, oninput });
  words.value = asked.get("q") ?? "";
  const which = h(
    "select",
    { "aria-label": "Which records", onchange: () => search() },
    h("option", { value: "" }, "Current records"),
    h("option", { value: "true", selected: asked.get("removed") === "true" }, "Removed records"),
  );
  fill(main, h("div.heading", trail(modelLink(model)), h("h1", "Records")), h("div.row.search", words, which), results);
  words.focus();
  return search();
}

/** `trodden` holds the key that each earlier page ended with. */
async function page(model, wanted, trodden, search) {
  const found = await get(at`/api/models/${model}/records` + query({ ...wanted, after: trodden.at(-1) }));
  if (!found.records.length) return h("div.card", empty(nothingFound(wanted)));
  const rows = found.records.map(({ key, data, at: moment }) => [
    h("a", { href: location.pathname + query({ key }) }, "History"),
    ...found.fields.map((field) => shortValue(Object.hasOwn(data, field) ? data[field] : null, { model, key })),
    h("span.value.quiet", time(moment)),
  ]);
  const paged = found.next !== null || trodden.length > 0;
  const total = totalInWords(found, wanted, paged);
  return [
    h("p.summary", total && h("strong", `${total}. `), h("span.quiet", orderInWords(found.key_fields))),
    table(["", ...found.fields, wanted.removed ? "Removed" : "Last seen"], rows),
    paged &&
      h(
        "div.row.pager",
        h("span.quiet.grow", `Page ${trodden.length + 1}`),
        button("Previous", () => search(trodden.slice(0, -1)), { disabled: !trodden.length }),
        button("Next", () => search([...trodden, found.next]), { disabled: found.next === null }),
      ),
  ];
}

/** A search stops when its page is full, so more matches than that are not counted. */
function totalInWords({ total, records }, { q, removed }, paged) {
  if (removed) return !paged && count(records.length, "removed record");
  if (!q) return count(total, "record");
  return `Found ${paged ? "more than a page" : count(records.length)} of ${count(total, "record")}`;
}

function orderInWords(keyFields) {
  const order = keyFields.length
    ? `Ordered by ${keyFields.join(" and ")} as text, so 10 comes before 2.`
    : "In no particular order.";
  return `${order} A download from the model's page has the site's own order.`;
}

function nothingFound({ q, removed }) {
  if (q) return `No ${removed ? "removed" : "current"} record holds “${q}”.`;
  return removed ? "No record has been removed." : "This model has no current records. A run stores them at its end.";
}
