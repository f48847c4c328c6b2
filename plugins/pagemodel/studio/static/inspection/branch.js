// One failed branch, with its evidence.
import { at } from "../api.js";
import { airflowLink, button, h, toast } from "../widgets.js";
import { address, facts, overlay, query, withCode } from "./parts.js";

const MOST_SHOWN_CHARACTERS = 500_000;

export function branchCard({ run, model, may_edit: mayEdit }, group, branch) {
  const editor = at`/editor` + query({ model, run, branch: branch.branch });
  return h(
    "article.card.branch",
    h("h2", withCode(branch.cause)),
    h(
      "div.account",
      facts([
        ["Step", group.step],
        branch.url && ["Page", address(branch.url)],
        ["Choices", branch.choices.join(" › ") || "none"],
        branch.ends_a_list && ["Effect", "The list ends here, so its later pages were not read."],
        ["Replay", command(branch.debug)],
      ]),
      source(group),
      h(
        "div.row",
        mayEdit && h("a.button", { href: editor }, "Open in the editor"),
        branch.html && button("Saved HTML", () => showHtml(branch.html)),
        branch.log && Object.assign(airflowLink("Task log", branch.log), { className: "button" }),
      ),
    ),
    picture(branch),
  );
}

const source = (group) =>
  h(
    "pre.lines",
    group.source.map(({ number, text }) =>
      h(number === group.line ? "div.gone" : "div", h("span.line-number", number), text),
    ),
  );

function command(text) {
  const code = h("code", { title: "Click to copy" }, text);
  code.addEventListener("click", () => {
    getSelection().selectAllChildren(code);
    // There is no clipboard over plain HTTP, where the selection has to do.
    navigator.clipboard?.writeText(text).then(
      () => toast("Copied."),
      () => {},
    );
  });
  return code;
}

function picture({ screenshot, html }) {
  const why = html ? "the page was read without a browser, or could not be pictured." : "no page was open.";
  if (!screenshot) return h("p.shot.blank", `No screenshot: ${why}`);
  const image = () => h("img", { src: screenshot, alt: "The page when the step failed" });
  const onclick = () => overlay("The page when the step failed", image());
  return h("button.shot", { type: "button", title: "Enlarge", onclick }, image());
}

async function showHtml(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error("The saved HTML cannot be had. Reload the page.");
  const text = await response.text();
  const rest = text.length > MOST_SHOWN_CHARACTERS && h("p", "This is its start. ", airflowLink("Show it all", path));
  overlay("The page's HTML when the step failed", [rest, h("pre", text.slice(0, MOST_SHOWN_CHARACTERS))]);
}
