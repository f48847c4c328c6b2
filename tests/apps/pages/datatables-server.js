import DataTable from "datatables.net-dt";
import "datatables.net-dt/css/dataTables.dataTables.css";

const titles = { id: "Id", name: "Name", city: "City", price: "Price" };

document.querySelector("#app").innerHTML = '<table id="products" class="display"></table>';
new DataTable("#products", {
  ajax: "/datatables.json",
  processing: true,
  serverSide: true,
  columns: Object.entries(titles).map(([data, title]) => ({ data, title })),
});
