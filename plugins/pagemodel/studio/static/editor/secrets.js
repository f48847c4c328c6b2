// Replacing the passwords and keys that a model uses. Their values never come back to the page.
import { at, call } from "../api.js";
import { ask, h, labelled, toast } from "../widgets.js";

function secretControl({ name, is_set, hosts, may_replace }) {
  const box = h("input", { name, type: "password", autocomplete: "new-password", placeholder: "Unchanged" });
  const goesTo = `Sent only to ${hosts.length ? hosts.join(", ") : "the sites that the model may open"}.`;
  const instead = (text) => ({ element: h("p", h("strong", name), " ", h("span.quiet", text)), box });
  if (!is_set) return instead(`is not set. Ask an administrator to add the Variable pagemodel_secret_${name}.`);
  if (!may_replace) return instead(`${goesTo} Replacing it needs the right to edit Airflow's Variables.`);
  return { element: labelled(`New value of ${name}`, box, goesTo), box };
}

export async function editSecrets(draft) {
  const controls = (await call("POST", at`/api/drafts/secrets`, draft.asSent)).map(secretControl);
  const submit = async () => {
    for (const { box } of controls.filter(({ box }) => box.value)) {
      await call("PUT", at`/api/secrets/${box.name}` + draft.query(), { value: box.value });
      box.value = "";
      toast(`${box.name} is replaced. Choose Reload to try it.`);
    }
  };
  if (!controls.length) {
    return ask("Passwords and keys", h("p", "This model uses none. A password that you type into a page becomes one."));
  }
  const warning = h("p.quiet", "A new value holds at once, for every model that uses it. Undo does not take it back.");
  return ask("Passwords and keys", [warning, controls.map(({ element }) => element)], { confirm: "Replace", submit });
}
