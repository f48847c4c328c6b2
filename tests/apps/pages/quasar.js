import "quasar/dist/quasar.css";
import { QTable, Quasar } from "quasar";
import { createApp, h } from "vue";
import { app, fields, heading, products } from "./products.js";

const columns = fields.map((field) => ({ name: field, field, label: heading(field), sortable: true }));

// Its icons are words that a font from the internet draws. Without it, they must not cover their neighbours.
document.head.insertAdjacentHTML("beforeend", "<style>.q-icon { overflow: hidden }</style>");

createApp(() => h(QTable, { title: "Products", rows: products, columns, rowKey: "id" }))
  .use(Quasar)
  .mount(app);
