// The pop-ups that a run clicks away.
import { h } from "../widgets.js";
import { askAndApply, checkbox, ifChanged, listed, ticked } from "./controls.js";
import { onOneLine } from "./yaml.js";

/** Its words, where the locator has any. Otherwise only the selector tells one from another. */
function described(locator) {
  const words = locator?.link_text ?? locator?.partial_link_text;
  if (words) return `the link “${words}”`;
  return h("code", locator?.css ?? (typeof locator === "string" ? locator : onOneLine(locator)));
}

export function editPopUps(draft) {
  const locators = listed(draft.state.data.dismiss);
  const boxes = locators.map((_, position) => checkbox(`dismiss.${position}`, true));
  const read = () => {
    const kept = locators.filter((_, position) => boxes[position].checked);
    return kept.length ? kept : "";
  };
  const content = [
    h("p", locators.length ? "These are clicked whenever they are in the way. Untick one to remove it." : "None yet."),
    boxes.map((box, position) => ticked(box, described(locators[position]))),
    h("p.quiet", "To add one, click its closing button on the page, and choose “Close this pop-up”."),
  ];
  return askAndApply(draft, "Pop-ups to close", content, [ifChanged(["dismiss"], read)]);
}
