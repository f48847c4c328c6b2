// Asks for a login or a password. The model gets only the name of the secret that the password becomes.
import { at, call } from "../api.js";
import { ask, h, labelled } from "../widgets.js";

const WHERE_IT_GOES =
  "Airflow keeps the password among its Variables, which those with the right to them can read. " +
  "The model holds only this name, and the password is sent to this site alone.";

const referenceTo = (name) => `\${secret.${name}}`;

function nameFor(url) {
  const name = `${new URL(url).host.replace(/^www\./, "")}_password`.replace(/\W/g, "_");
  return name.replace(/^(?![a-z])/i, "site_");
}

/** A secret that the draft uses already may be corrected. Any other is never overwritten. */
async function store(draft, url, name, value) {
  const isUsed = draft.state.text.includes(referenceTo(name));
  if (!isUsed) return call("POST", at`/api/secrets`, { model: draft.name, name, value, url });
  const warning = h("p", "The new one holds at once, for every model that uses it. Undo does not take it back.");
  if (!(await ask(`Replace the stored ${name}?`, warning, { confirm: "Replace" }))) {
    throw new Error(`${name} stays as it is. To keep both, store this one under another name.`);
  }
  return call("PUT", at`/api/secrets/${name}` + draft.query(), { value });
}

/** With `enter`, the control for what follows it, the password is asked for alone. */
export function askForPassword(draft, url, enter) {
  const password = h("input", { name: "password", type: "password", autocomplete: "new-password" });
  const name = h("input", { name: "name", value: nameFor(url), required: true });
  const fields = [
    !enter && labelled("User name", h("input", { name: "user", autocomplete: "off" })),
    labelled("Password", password, "If one is stored under the name below, leave this empty to use it."),
    labelled("Store it under the name", name, WHERE_IT_GOES),
    enter,
  ];
  const submit = async ({ password: value, name, ...rest }) => {
    if (value) await store(draft, url, name, value);
    return { ...rest, value: referenceTo(name) };
  };
  return ask(enter ? "Type a password" : "Log in", fields, { confirm: "Continue", submit });
}
