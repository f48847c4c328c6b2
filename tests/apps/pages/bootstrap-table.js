import "./jquery.js";
import "bootstrap";
import "bootstrap/dist/css/bootstrap.css";
import "bootstrap-table";
import "bootstrap-table/dist/bootstrap-table.css";
import { app, fields, heading } from "./products.js";

const columns = fields.map((field) => ({ field, title: heading(field) }));

app.innerHTML = '<table id="table"></table>';
jQuery("#table").bootstrapTable({ url: "/products.json", pagination: true, search: true, columns });
