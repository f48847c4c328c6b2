import { AllCommunityModule, createGrid, ModuleRegistry } from "ag-grid-community";
import { app, fields, products } from "./products.js";

ModuleRegistry.registerModules([AllCommunityModule]);
app.style.height = "500px";
createGrid(app, { rowData: products, columnDefs: fields.map((field) => ({ field })), pagination: true });
