// What a run must meet to be green.
import { h, labelled, table } from "../widgets.js";
import { askAndApply, choice, ifChanged, isSame } from "./controls.js";

const isCount = (given) => /^\d+$/.test(given);
const isFilled = (value) => ![null, "", [], {}].some((empty) => isSame(value ?? null, empty));

/** The percentage that `90%` or `0.9` stands for. */
function percentOf(share) {
  if (share == null) return "";
  const number = Number.parseFloat(share);
  return String(share).includes("%") ? number : Number((number * 100).toFixed(8));
}

/** A box for a percentage. Left empty, it shows what applies then. */
function percentBox(name, own, otherwise) {
  const box = h("input", { name, type: "number", min: 0, max: 100, step: "any", value: percentOf(own) });
  box.placeholder = percentOf(otherwise);
  return box;
}

const readPercent = (box) => box.value && `${box.valueAsNumber}%`;

function fewestControl(own, defaults) {
  const box = h("input", { name: "min_records", type: "number", min: 0, value: own.min_records });
  box.placeholder = defaults.min_records ?? "";
  const usual = defaults.min_records == null && "Left empty: 1, or 0 for a model that reads only what is new.";
  return {
    element: labelled("Hold a run with fewer records than", box, usual),
    edit: ifChanged(["checks", "min_records"], () => box.value && String(box.valueAsNumber)),
  };
}

function dropControl(own, defaults) {
  const box = percentBox("max_drop", own.max_drop, defaults.max_drop);
  const usual = defaults.max_drop == null && "Left empty: 50%, once there are 20 records or more.";
  return {
    element: labelled("Hold a run whose records drop by more than (%)", box, usual),
    edit: ifChanged(["checks", "max_drop"], () => readPercent(box)),
  };
}

function failuresControl(own, defaults) {
  const numberOf = (given) => (isCount(given) ? given : percentOf(given));
  const otherwise = defaults.max_failed ?? 0;
  const box = h("input", { name: "max_failed", type: "number", min: 0, step: "any", value: numberOf(own.max_failed) });
  box.placeholder = numberOf(otherwise);
  const units = Object.entries({ "": "pages or items", "%": "% of them" });
  const unit = choice("unit", units, isCount(own.max_failed ?? otherwise) ? "" : "%");
  unit.onchange = () => {
    box.step = unit.value ? "any" : "1"; // the model would read 0.5 pages as half of them
  };
  unit.onchange();
  return {
    element: h("div.beside", labelled("Failures that a run may have", box), labelled("Counted in", unit)),
    edit: ifChanged(["checks", "max_failed"], () => box.value && `${box.valueAsNumber}${unit.value}`),
  };
}

function fillRow(field, own, defaults) {
  const box = percentBox(`min_fill.${field}`, own.min_fill?.[field], defaults.min_fill?.[field]);
  box.ariaLabel = `Least percentage of records with ${field}`;
  const share = h("span");
  const showShare = (records) => {
    const filled = records.filter((record) => isFilled(record[field])).length;
    share.textContent = records.length ? `${filled} of ${records.length}` : "no records yet";
  };
  return {
    cells: [field, share, box],
    showShare,
    edit: ifChanged(["checks", "min_fill", field], () => readPercent(box)),
  };
}

export async function editChecks(draft, results) {
  const own = draft.state.data.checks ?? {};
  const defaults = draft.state.defaults.checks ?? {};
  const controls = [fewestControl, dropControl, failuresControl].map((control) => control(own, defaults));
  const fields = new Set([...draft.state.fields, ...Object.keys(own.min_fill ?? {})]);
  const rows = [...fields].map((field) => fillRow(field, own, defaults));
  const cells = rows.map((row) => row.cells);
  const content = [
    h("p.quiet", "A held run stores nothing until you accept it."),
    Object.keys(defaults).length > 0 &&
      h("p.quiet", "An empty box takes the folder's default, which is shown in grey."),
    controls.map(({ element }) => element),
    rows.length > 0 && [
      h("strong", "Hold a run in which a field is too often empty"),
      table(["Field", "Filled in the preview", "At least (%)"], cells),
    ],
  ];
  const edits = [...controls, ...rows].map(({ edit }) => edit);
  const showShares = () => {
    for (const row of rows) row.showShare(results.records);
  };
  showShares();
  results.addEventListener("change", showShares); // the preview may still be under way
  await askAndApply(draft, "Checks", content, edits);
  results.removeEventListener("change", showShares);
}
