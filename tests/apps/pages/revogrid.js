import { defineCustomElements } from "@revolist/revogrid/loader";
import { app, fields, heading, products } from "./products.js";

defineCustomElements();
app.innerHTML = '<revo-grid style="height: 500px"></revo-grid>';

const grid = document.querySelector("revo-grid");
grid.columns = fields.map((prop) => ({ prop, name: heading(prop), size: 180 }));
grid.source = products;
