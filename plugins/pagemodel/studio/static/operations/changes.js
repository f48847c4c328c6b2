// What one run added, changed and removed.
import { at, get } from "../api.js";
import { badge, button, count, empty, fill, h, table, time } from "../widgets.js";
import { downloads, fieldsIn, notice, recordRows } from "./parts.js";

const CONTEXT = 60; // characters that are shown on each side of a difference
const LONGEST_DIFFERENCE = 600;
const NAMES = { added: "Added", changed: "Changed", removed: "Removed" };

const asText = (given) => (typeof given === "string" ? given : JSON.stringify(given));
const wordsOf = (given) => asText(given).split(/(\s+|(?<=",))/);

function sharedStart(one, other) {
  const first = one.findIndex((word, n) => word !== other[n]);
  return first < 0 ? one.length : first;
}

/** A value, with the words marked in which it differs from the other. What the two share is shortened. */
function marked(tag, given, other) {
  if (given == null || given === "") return h("span.quiet", given === "" ? "empty" : "no value");
  const words = wordsOf(given);
  const others = wordsOf(other ?? "");
  const start = sharedStart(words, others);
  const end = words.length - sharedStart(words.slice(start).reverse(), others.slice(start).reverse());
  const head = words.slice(0, start).join("");
  const middle = words.slice(start, end).join("");
  const tail = words.slice(end).join("");
  const shortened = (text, length) => (text.length > length ? `${text.slice(0, length)}…` : text);
  return [
    head.length > CONTEXT ? `…${head.slice(-CONTEXT)}` : head,
    middle && h(tag, shortened(middle, LONGEST_DIFFERENCE)),
    shortened(tail, CONTEXT),
  ];
}

const historyLink = (run, key, text) =>
  h("a", { href: at`/models/${run.model}/records?key=${key}`, title: "The history of this record" }, text);

function differences(run, changes) {
  const rows = changes.flatMap(({ key, before, after, fields }) =>
    fieldsIn(run.fields, [after, before])
      .filter((field) => fields.includes(field))
      .map((field, n) => [
        n === 0 && historyLink(run, key, key),
        field,
        marked("del", before[field], after[field]),
        marked("ins", after[field], before[field]),
      ]),
  );
  return h("div.differences", table(["Record", "Field", "Before", "After"], rows));
}

function wholeRecords(run, changes) {
  const records = changes.map(({ before, after }) => after ?? before);
  const links = changes.map(({ key }) => historyLink(run, key, "History"));
  return recordRows(run.fields, records, links);
}

let lastAsked; // an answer that comes after a later one's is dropped

/** `trodden` has, for this page and each before it, the id that it comes after and the number of changes so far. */
async function showPage(place, run, group, trodden = [{ after: 0, seen: 0 }]) {
  const { after, seen } = trodden.at(-1);
  const asked = Symbol();
  lastAsked = asked;
  const { changes, has_more } = await get(
    at`/api/runs/${run.id}/changes/${group.change}?upgrade=${group.upgrade}&after=${after}`,
  );
  if (lastAsked !== asked) return;
  const turn = async (to) => {
    await showPage(place, run, group, to);
    place.querySelector("[role=status]").focus();
  };
  const next = { after: changes.at(-1)?.id, seen: seen + changes.length };
  const range = `${count(seen + 1)} to ${count(next.seen)} of ${count(group.count)}`;
  fill(
    place,
    group.upgrade &&
      notice("calm", "The site did not change here: an upgrade of pagemodel reads it better. Nobody was notified."),
    h(
      "p.row",
      h("span.grow.quiet", { role: "status", tabindex: -1 }, range),
      trodden.length > 1 && button("Previous", () => turn(trodden.slice(0, -1))),
      has_more && button("Next", () => turn([...trodden, next])),
    ),
    group.change === "changed" ? differences(run, changes) : wholeRecords(run, changes),
  );
}

function groupButtons(run, choose) {
  const buttons = run.groups.map((group) => {
    const label = [
      `${NAMES[group.change]} `,
      h("strong", count(group.count)),
      group.upgrade && [" ", badge("upgrade")],
    ];
    const chosen = button(label, () => {
      for (const one of buttons) one.ariaPressed = one === chosen;
      return choose(group);
    });
    chosen.ariaPressed = group === run.groups[0];
    return chosen;
  });
  return h("div.row.groups", { role: "group", "aria-label": "Kind of change" }, buttons);
}

export default async function show(main, given) {
  const run = { id: given.run, ...(await get(at`/api/runs/${given.run}/changes`)) };
  const hasChanges = run.groups.length > 0;
  const heading = h(
    "div.heading.row",
    h(
      "div.grow",
      h("h1", "Changes of ", h("a", { href: at`/models/${run.model}` }, run.model)),
      h("p.quiet", "In ", h("a", { href: at`/runs/${run.id}` }, "the run of ", time(run.started_at))),
    ),
    hasChanges && downloads("Download CSV", at`/api/runs/${run.id}/download`, { changes: true, kind: "primary" }),
  );
  if (!hasChanges) {
    const why = run.published
      ? "This run changed nothing."
      : "This run's records are not stored, so it has changed nothing.";
    return fill(main, heading, h("div.card", empty(why)));
  }
  const place = h("div");
  await showPage(place, run, run.groups[0]);
  fill(
    main,
    heading,
    groupButtons(run, (group) => showPage(place, run, group)),
    !run.keyed && h("p.quiet", "This model has no key, so a record that differs is one removed and one added."),
    place,
  );
}
