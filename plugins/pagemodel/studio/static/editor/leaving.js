// Asks before a link leads away from changes that are not saved. Airflow's frame allows no question by the browser.
import { ask, button, h } from "../widgets.js";
import { save, scheduleStarted } from "./saving.js";

async function offerToSave(draft, results, leave) {
  const content = [
    h("p", "Runs and the schedule go by the saved model, so your changes do not count yet."),
    h("p.quiet", "If you leave without saving, the editor has them again until you close this tab."),
    button("Leave without saving", leave),
  ];
  const submit = async () => {
    if (!draft.state.data) throw new Error("Mend the mistake in the YAML first.");
    if (await save(draft, results)) await leave();
  };
  await ask("Your changes are not saved", content, { confirm: "Save and leave", submit });
}

export function askBeforeLeaving(draft, results) {
  addEventListener("click", async (event) => {
    const link = event.target.closest("a[href]:not([download], [target])");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const leave = async () => {
      await scheduleStarted();
      location.assign(link.href);
    };
    await draft.settled();
    if (draft.isChanged) await offerToSave(draft, results, leave);
    else await leave();
  });
}
