// The parts that screens are built from. Text only ever becomes a text node, so crawled markup cannot run here.
import { clock } from "./clock.js";

/** h("a.button", {href, onclick}, "text", child). Properties and children that are null or false are left out. */
export function h(name, ...parts) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const properties = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  fill(element, parts);
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
}

export const empty = (...children) => h("div.state", ...children);

export const loading = (text = "Loading…") => h("p.state.loading", { role: "status" }, text);

/** What to tell the user. A script's own mistake also goes to the console, which has its place. */
function explained(error) {
  if (error instanceof TypeError || error instanceof ReferenceError) console.error(error);
  return error.message;
}

export const problem = (error, retry) =>
  h("div.state.problem", { role: "alert" }, h("p", withCode(explained(error))), retry && button("Try again", retry));

export function failedScreen(main, error, retry) {
  fill(main, h("h1.failure", "This page cannot be shown"), problem(error, retry));
}

export function toast(text, kind = "info") {
  const note = h(`p.${kind}`, { onclick: () => note.remove() }, text);
  document.querySelector("#toasts").append(note);
  setTimeout(() => note.remove(), kind === "problem" ? 12000 : 4000);
}

/** A button that is busy while its action runs, and shows what went wrong. */
export function button(label, action, { kind = "plain", ...properties } = {}) {
  const onclick = async () => {
    if (element.hasAttribute("aria-busy")) return;
    element.setAttribute("aria-busy", "true");
    try {
      await action();
    } catch (error) {
      toast(explained(error), "problem");
    } finally {
      element.removeAttribute("aria-busy");
    }
  };
  const element = h(`button.${kind}`, { type: "button", onclick, ...properties }, label);
  return element;
}

/** Gives a function for when the focus may be lost. It goes to what was drawn in the control's place, or to its menu. */
export function focusKeeper() {
  const control = document.activeElement;
  const path = [];
  for (let element = control; element !== document.body; element = element.parentElement) {
    path.unshift([...element.parentElement.children].indexOf(element));
  }
  return () => {
    if (document.activeElement !== document.body && document.activeElement.checkVisibility()) return;
    const heir = control.isConnected ? control : path.reduce((parent, n) => parent?.children[n], document.body);
    (heir?.closest("details:not([open])")?.querySelector("summary") ?? heir)?.focus({ preventScroll: true });
  };
}

/** Shows a dialog until it is closed, and then gives the focus back. */
export function showDialog(dialog) {
  const refocus = focusKeeper();
  dialog.addEventListener("close", () => {
    dialog.remove();
    refocus();
  });
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * A form in a dialog, since Airflow's frame allows no `confirm`. Resolves to what `submit` gives for the form's
 * values, or to null if cancelled. If `submit` throws, the dialog stays and shows why. One that only tells something
 * is not `cancellable`.
 */
export function ask(title, content, options = {}) {
  const { confirm = "OK", kind = "primary", submit = (values) => values, cancellable = true } = options;
  const { promise, resolve } = Promise.withResolvers();
  const complaint = h("p.complaint", { role: "alert" });
  const confirmer = h(`button.${kind}`, confirm);
  const onsubmit = async (event) => {
    event.preventDefault();
    if (confirmer.hasAttribute("aria-busy")) return;
    confirmer.setAttribute("aria-busy", "true");
    try {
      resolve(await submit(Object.fromEntries(new FormData(event.target))));
      dialog.close();
    } catch (error) {
      complaint.textContent = explained(error);
      complaint.scrollIntoView({ block: "nearest" });
    }
    confirmer.removeAttribute("aria-busy");
  };
  const cancel = cancellable && button("Cancel", () => dialog.close());
  const form = h("form", { onsubmit }, h("h2", title), content, complaint, h("footer", cancel, confirmer));
  const dialog = h("dialog", { onclose: () => resolve(null), "aria-label": title }, form);
  showDialog(dialog);
  return promise;
}

/** Messages put keys and selectors in backticks. */
export function withCode(text) {
  const parts = text.split("`");
  return parts.length % 2 ? parts.map((part, n) => (n % 2 ? h("code", part) : part)) : text;
}

export const labelled = (text, control, hint) => h("label", h("span", text), control, hint && h("small", hint));

export const badge = (status) => h("span.badge", { "data-status": status }, status);

export const count = (number, noun) => number.toLocaleString("en") + (noun ? ` ${noun}${number === 1 ? "" : "s"}` : "");

const CLOCK = clock({ dateStyle: "medium", timeStyle: "short" });

export const time = (iso) => h("time", { datetime: iso }, CLOCK.format(new Date(iso)));

/** It takes the focus, so that the keyboard can scroll it. A column of buttons may have an empty heading. */
export const table = (headings, rows) =>
  h(
    "div.table",
    { tabindex: 0 },
    h(
      "table",
      h("thead", h("tr", ...headings.map((heading) => h(heading ? "th" : "td", heading)))),
      h("tbody", ...rows.map((cells) => h("tr", ...cells.map((cell) => h("td", cell))))),
    ),
  );

export function value(given) {
  if (given == null) return h("span.quiet", "–");
  const text = typeof given === "string" ? given : JSON.stringify(given);
  return h(typeof given === "number" ? "span.value.number" : "span.value", { title: text.slice(0, 1000) }, text);
}

export function recordsTable(records) {
  const fields = [...new Set(records.flatMap(Object.keys))];
  const rows = records.map((record) => fields.map((field) => value(record[field])));
  return table(fields, rows);
}

/** A link to one of Airflow's own pages. The studio's frame may not navigate Airflow, but a link in Airflow may. */
export function airflowLink(text, path) {
  const onclick = (event) => {
    if (window.parent === window || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    Object.assign(window.parent.document.createElement("a"), { href: path }).click();
  };
  return h("a", { href: path, onclick }, text);
}

/** Gives a function that fills the element with what `build` makes. Of overlapping calls, the last one counts. */
export function region(element) {
  let latest;
  return async function show(build, waiting) {
    const ticket = Symbol();
    latest = ticket;
    if (element.childNodes.length && !waiting) element.setAttribute("aria-busy", "true");
    else fill(element, loading(waiting));
    const content = await build().catch((error) => problem(error, () => show(build, waiting)));
    if (ticket !== latest) return;
    const refocus = focusKeeper();
    element.removeAttribute("aria-busy");
    fill(element, content);
    refocus();
  };
}
