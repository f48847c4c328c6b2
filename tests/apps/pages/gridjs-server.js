import { Grid } from "gridjs";
import "gridjs/dist/theme/mermaid.css";

const names = { id: "Id", name: "Name", city: "City", price: "Price" };

new Grid({
  columns: Object.entries(names).map(([id, name]) => ({ id, name })),
  server: {
    url: "/datatables.json?draw=1",
    // biome-ignore lint/suspicious/noThenProperty: Grid.js names it so
    then: (answer) => answer.data,
    total: (answer) => answer.recordsFiltered,
  },
  pagination: { limit: 20, server: { url: (first, page, limit) => `${first}&start=${page * limit}&length=${limit}` } },
}).render(document.querySelector("#app"));
