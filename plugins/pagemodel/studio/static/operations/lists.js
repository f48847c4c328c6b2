// Why each list of a run counts as complete, or does not.
import { badge, count, h } from "../widgets.js";
import { worded } from "./parts.js";

function finding({ words, lists }, _, all) {
  const isOneOfMany = lists > 1 || (lists === 1 && all.some((other) => other.lists && other.words !== words));
  return h("li", isOneOfMany && `${count(lists, "such list")}. `, worded(words));
}

const entry = ({ title, line, step, standing, findings }) =>
  h(
    "li",
    h("div.row", badge(standing), h("strong", { title: `Line ${line} of the model: ${step}` }, title)),
    h("ul", findings.map(finding)),
  );

export const listsOf = (run) => h("ul.lists.card", run.lists.map(entry));
