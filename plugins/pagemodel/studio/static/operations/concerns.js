// Why a model needs somebody, and what to do next.
import { root } from "../api.js";
import { airflowLink, badge, h, time } from "../widgets.js";
import { worded } from "./parts.js";

export const TROUBLES = ["broken", "failed", "held", "undelivered", "late", "drifting"];

function actionLink({ label, page, in_airflow }, model) {
  const link = in_airflow ? airflowLink(label, page) : h("a", { href: root + page }, label);
  link.className = "button";
  link.ariaLabel = `${label}: ${model.name}`;
  return link;
}

/** `title` goes before the reason, where the screen is not the model's own. */
export function concern({ kind, reason, detail, since, action }, model, title) {
  return h(
    "li.concern",
    badge(kind),
    h(
      "div",
      h("div", title && [title, " "], worded(reason), since && h("small", " Since ", time(since))),
      detail && (kind === "broken" ? h("pre", detail) : h("small.detail", worded(detail))),
    ),
    action && actionLink(action, model),
  );
}
