import { SlickGrid } from "slickgrid";
import "slickgrid/dist/styles/css/slick-alpine-theme.css";
import { app, fields, heading, products } from "./products.js";

const columns = fields.map((field) => ({ id: field, field, name: heading(field), width: 140 }));

app.innerHTML = '<div id="myGrid" class="slick-container" style="width: 600px; height: 500px"></div>';
new SlickGrid("#myGrid", products, columns, { enableCellNavigation: true, enableColumnReorder: false });
