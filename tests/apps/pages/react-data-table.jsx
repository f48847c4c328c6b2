import DataTable from "react-data-table-component";
import { createRoot } from "react-dom/client";
import { app, fields, heading, products } from "./products.js";

const columns = fields.map((field) => ({ name: heading(field), selector: (row) => row[field], sortable: true }));

createRoot(app).render(<DataTable columns={columns} data={products} pagination />);
