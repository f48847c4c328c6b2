import "instantsearch.css/themes/satellite.css";
import instantsearch from "instantsearch.js";
import { configure, infiniteHits, searchBox, stats } from "instantsearch.js/es/widgets";
import { app } from "./products.js";

// A search client of one's own, as in the guide to searching from a backend.
const searchClient = {
  async search([{ params }]) {
    const query = new URLSearchParams({ page: params.page ?? 0, hitsPerPage: params.hitsPerPage });
    return (await fetch(`/search.json?${query}`)).json();
  },
};
const item = (hit, { html }) => html`
  <article>
    <h2>${hit.name}</h2>
    <p>${hit.city}</p>
    <strong>$${hit.price}</strong>
  </article>`;

app.innerHTML = '<div id="searchbox"></div><div id="stats"></div><div id="hits"></div>';
instantsearch({ indexName: "products", searchClient })
  .addWidgets([
    configure({ hitsPerPage: 20 }),
    searchBox({ container: "#searchbox" }),
    stats({ container: "#stats" }),
    infiniteHits({ container: "#hits", templates: { item } }),
  ])
  .start();
