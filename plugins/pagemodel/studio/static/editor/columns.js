// Which of a table's columns become fields.
import { ask, h } from "../widgets.js";
import { isMapping } from "./yaml.js";

const headingOf = (spec) => (isMapping(spec) ? spec.heading : spec);
const isSameHeading = (one, other) => String(one).toLowerCase() === String(other).toLowerCase();
const reads = (columns, heading) => Object.values(columns).some((spec) => isSameHeading(headingOf(spec), heading));

function nameFor(heading, taken) {
  const words = heading.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  let name = words.join("_").replace(/^(?!\p{L})/u, "column_");
  while (name in taken) name += "_";
  return name;
}

/** A column that stays keeps its name and its cleaning, and so does one that this page lacks. */
function withOnly(wanted, unwanted, columns) {
  const stays = ([, spec]) => !unwanted.some((heading) => isSameHeading(heading, headingOf(spec)));
  const chosen = Object.fromEntries(Object.entries(columns).filter(stays));
  for (const heading of wanted) if (!reads(chosen, heading)) chosen[nameFor(heading, chosen)] = heading;
  return chosen;
}

/** Without `columns`, the table gives all of them, under their headings. */
export function chooseColumns(headings, columns, save) {
  const now = columns ?? Object.fromEntries(headings.map((heading) => [heading, heading]));
  const boxes = headings.map((heading) =>
    h("input", { type: "checkbox", value: heading, checked: reads(now, heading) }),
  );
  const ticked = (state) => boxes.filter((box) => box.checked === state).map((box) => box.value);
  const submit = () => {
    if (!ticked(true).length) throw new Error("Tick at least one column.");
    return save(withOnly(ticked(true), ticked(false), now));
  };
  const lines = boxes.map((box) => h("label.inline", box, box.value));
  return ask("Columns to read", lines, { confirm: "Apply", submit });
}
