// The pop-ups that a run clicks away.
import { h } from "../widgets.js";
import { askAndApply, checkbox, ifChanged, listed, ticked } from "./controls.js";
import { onOneLine } from "./yaml.js";

const SELECTOR_WORDS = /^(a|button|div|span|svg|i|id|class|aria|label|data|testid|nth|of|type|child|not|btn)$/i;

/** By its link's text, or else by the words in its selector. The selector itself is shown on request. */
function described(locator, position) {
  const link = locator?.link_text ?? locator?.partial_link_text;
  if (link) return `Pop-up ${position + 1}: the link “${link}”`;
  const selector = locator?.css ?? locator?.xpath ?? (typeof locator === "string" ? locator : onOneLine(locator));
  const words = new Set(selector.match(/\p{L}+/gu)?.filter((word) => !SELECTOR_WORDS.test(word)));
  const title = [`Pop-up ${position + 1}`, [...words].join(" ")].filter(Boolean).join(": ");
  return [title, " ", h("code.selector", selector)];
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
    boxes.map((box, position) => ticked(box, described(locators[position], position))),
    h("p.quiet", "To add one, click its closing button on the page, and choose “This closes a pop-up”."),
  ];
  return askAndApply(draft, "Pop-ups to close", content, [ifChanged(["dismiss"], read)]);
}
