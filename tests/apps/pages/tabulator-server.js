import { TabulatorFull as Tabulator } from "tabulator-tables";
import "tabulator-tables/dist/css/tabulator.css";

const columns = ["id", "name", "city", "price"].map((field) => ({ field, title: field }));
const paging = { pagination: true, paginationMode: "remote", paginationSize: 20 };
new Tabulator("#app", { ajaxURL: "/tabulator.json", layout: "fitColumns", columns, ...paging });
