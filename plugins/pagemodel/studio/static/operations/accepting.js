// Accepting a held run, after a look at what that would do.
import { at, call } from "../api.js";
import { ask, count, h, toast } from "../widgets.js";
import { recordRows, tile } from "./parts.js";

function consequences({ effect, superseded, fields, leaving }) {
  const { added, changed, removed, current_before, current_after } = effect;
  const isWhole = leaving.length === removed;
  return [
    h(
      "div.tiles.effect",
      tile("Added", count(added)),
      tile("Changed", count(changed)),
      tile("Removed", count(removed), removed ? "bad" : "plain"),
    ),
    superseded &&
      h(
        "p",
        "A newer run has been stored since, and keeps the last word. These changes go into the history before it.",
      ),
    h(
      "p",
      `The model has ${count(current_before, "record")} now, and will have `,
      h("strong", count(current_after)),
      ".",
    ),
    leaving.length > 0 && [
      h("h3", isWhole ? "What would be removed" : "A sample of what would be removed"),
      recordRows(fields, leaving),
      h("p.quiet", "Removed records stay in the history. If these are still on the site, cancel and mend the model."),
    ],
  ];
}

export async function askToAccept(run, refresh) {
  const preview = await call("POST", at`/api/runs/${run.id}/accept/preview`);
  const submit = async () => {
    const { warning } = await call("POST", at`/api/runs/${run.id}/accept`, preview.effect);
    if (warning) toast(warning, "problem");
    await refresh();
  };
  const kind = preview.effect.removed ? "danger" : "primary";
  void ask("Accept this run?", consequences(preview), { confirm: "Store its records", kind, submit });
  // An Enter that was meant for the button before must not publish.
  document.querySelector("dialog[open] footer button").focus();
}
