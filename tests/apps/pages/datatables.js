import DataTable from "datatables.net-dt";
import "datatables.net-dt/css/dataTables.dataTables.css";
import { app, fields, heading, products } from "./products.js";

app.innerHTML = '<table id="products" class="display"></table>';
new DataTable("#products", { data: products, columns: fields.map((data) => ({ data, title: heading(data) })) });
