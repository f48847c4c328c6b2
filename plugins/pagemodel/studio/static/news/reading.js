// The newest articles, each of which opens to its whole text.
import { at } from "../api.js";
import { address } from "../outer_links.js";
import { button, count, empty, fill, h, time } from "../widgets.js";

const AT_FIRST = 5;
const AT_A_TIME = 25;

function article({ url, title, text, author, published, sections, found_at: foundAt }) {
  const facts = [published.slice(0, 10) || "No date", ...sections, author].filter(Boolean);
  const summary = h("summary", h("b", title || url || "No title"), " ", h("small", facts.join(" · ")));
  const source = h("small", "Found ", time(foundAt), url && [" at ", address(url)]);
  return h("li", h("details", summary, h("p", text), source));
}

export function readingList(model, { articles: records, has_more: hasMore }) {
  const articles = records.filter(({ text }) => text);
  if (!articles.length) return h("div.card", empty("No article has been stored yet."));
  const list = h("ul.card.reading", articles.slice(0, AT_FIRST).map(article));
  const foot = h("p");
  const showMore = () => {
    const further = articles.slice(list.children.length, list.children.length + AT_A_TIME).map(article);
    list.append(...further);
    further[0].querySelector("summary").focus();
    showFoot();
  };
  const showFoot = () => {
    const all = h("a", { href: at`/models/${model}/records` }, "Search all records");
    if (list.children.length < articles.length) fill(foot, button("Show more", showMore), " ", all);
    else fill(foot, hasMore && `These are the newest ${count(articles.length)}. `, all);
  };
  showFoot();
  return [list, foot];
}
