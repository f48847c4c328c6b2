// The pages that were opened for labelling, and the form that opens another.
import { at, call, get } from "../api.js";
import { ask, button, count, empty, fill, h, loading, problem, table, time } from "../widgets.js";

function opener(classifiers) {
  const state = h("div");
  const open = h("button.primary", "Open");
  const onsubmit = async (event) => {
    event.preventDefault();
    const { url, classifier } = Object.fromEntries(new FormData(event.target));
    open.disabled = true;
    fill(state, loading("Opening the page and finding its blocks…"));
    try {
      const { id } = await call("POST", at`/api/labelling`, { url, classifier: classifier || null });
      fill(state);
      location.assign(at`/labelling/${id}`);
    } catch (error) {
      fill(state, problem(error));
    }
    open.disabled = false;
  };
  const address = { name: "url", required: true, placeholder: "https://news.example/", "aria-label": "Address" };
  const choice = h(
    "select",
    { name: "classifier", "aria-label": "Classifier that guesses" },
    h("option", { value: "" }, "Default classifier"),
    classifiers.map((name) => h("option", name)),
  );
  return [h("form.row.opener", { onsubmit }, h("input.grow", address), classifiers.length > 0 && choice, open), state];
}

export default async function show(main) {
  const { pages, classifiers, may_edit: mayEdit } = await get(at`/api/labelling`);
  const remove = async (page) => {
    const submit = () => call("DELETE", at`/api/labelling/${page.id}`).then(() => true);
    const warning = h("p", `${page.url} is deleted, with its ${count(page.labelled, "label")}.`);
    if (await ask("Delete this page?", warning, { confirm: "Delete", kind: "danger", submit })) await show(main);
  };
  const rows = pages.map((page) => [
    [h("a.value", { href: at`/labelling/${page.id}` }, page.title || page.url), h("small.value", page.url)],
    `${count(page.labelled)} of ${count(page.blocks)}`,
    count(page.content),
    [time(page.opened_at), h("small", ` by ${page.opened_by}`)],
    mayEdit && button("Delete…", () => remove(page)),
  ]);
  const sites = new Set(pages.filter((page) => page.labelled).map((page) => page.site)).size;
  const command = h("code", "pagemodel train --output models/classifiers/NAME.npz");
  fill(
    main,
    h("h1", "Labelling"),
    h("p.quiet", "Mark which blocks of a page are content, to train a classifier for the blocks command."),
    mayEdit && opener(classifiers),
    pages.length
      ? [
          table(["Page", "Labelled", "Content", "Opened", ""], rows),
          h("p.quiet", `${count(sites, "site")} with labels. With six or more, run `, command),
        ]
      : empty("No page has been labelled yet.", mayEdit && " Give an address above to begin."),
  );
}
