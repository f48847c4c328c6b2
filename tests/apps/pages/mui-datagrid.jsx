import { DataGrid } from "@mui/x-data-grid";
import { createRoot } from "react-dom/client";
import { app, fields, heading, products } from "./products.js";

const columns = fields.map((field) => ({ field, headerName: heading(field), width: 200 }));

createRoot(app).render(
  <div style={{ height: 500, width: "100%" }}>
    <DataGrid rows={products} columns={columns} />
  </div>,
);
