import { TabulatorFull as Tabulator } from "tabulator-tables";
import "tabulator-tables/dist/css/tabulator.css";
import { app, fields, heading, products } from "./products.js";

const columns = fields.map((field) => ({ field, title: heading(field) }));
new Tabulator(app, { height: 205, data: products, layout: "fitColumns", columns });
