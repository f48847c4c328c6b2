// The buttons for all of a model but its steps.
import { button, count, h, showDialog } from "../widgets.js";
import { editChecks } from "./checks.js";
import { listed } from "./controls.js";
import { editDelivery, entriesOf } from "./delivery.js";
import { editInputs } from "./inputs.js";
import { editPopUps } from "./popups.js";
import { run, save, saveCopy } from "./saving.js";
import { editSchedule } from "./schedule.js";
import { editSecrets } from "./secrets.js";
import { editPart } from "./settings.js";

/** Each entry of Settings: its title, a line on it, and its dialog. */
function settingsOf(state) {
  const destinations = count(entriesOf(state, "deliver").length, "destination");
  const recipients = count(entriesOf(state, "notify").length, "recipient");
  return [
    ["Checks", "What a run must meet for its records to be stored", editChecks],
    ["Delivery and notifications", `${destinations}, ${recipients}`, editDelivery],
    ["Pop-ups to close", count(listed(state.data.dismiss).length, "pop-up"), editPopUps],
    ["Passwords and keys", "Replace one that has changed", editSecrets],
    ["All other settings", "The site's rate, the browser, timeouts and the rest", editPart],
  ];
}

function showSettings(draft, results) {
  const entries = settingsOf(draft.state).map(([title, line, edit]) =>
    button([h("strong", title), h("small", line)], () => {
      dialog.close();
      return edit(draft, results);
    }),
  );
  const close = button("Close", () => dialog.close());
  const content = h("form", h("h2", "Settings"), h("div.parts", entries), h("footer", close));
  const dialog = h("dialog", { "aria-label": "Settings" }, content);
  showDialog(dialog);
}

export function modelButtons(draft, results) {
  const settled = (action) => async () => {
    await draft.settled();
    if (!draft.state.data) throw new Error("Mend the mistake in the YAML first.");
    await action(draft, results);
  };
  const saver = button("Save", settled(save));
  const copy = button("Save as…", settled(saveCopy));
  const runner = button("Run now", settled(run));
  const update = () => {
    copy.hidden = !draft.saved;
    saver.className = draft.isChanged ? "primary" : "plain";
    runner.className = draft.isChanged ? "plain" : "primary";
  };
  draft.addEventListener("change", update);
  update();
  return [
    button("Inputs…", settled(editInputs)),
    button("Schedule…", settled(editSchedule)),
    button("Settings…", settled(showSettings)),
    saver,
    copy,
    runner,
  ];
}
