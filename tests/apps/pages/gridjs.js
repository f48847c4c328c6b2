import { Grid } from "gridjs";
import "gridjs/dist/theme/mermaid.css";
import { app, fields, heading, products } from "./products.js";

new Grid({ columns: fields.map((id) => ({ id, name: heading(id) })), data: products, pagination: true }).render(app);
