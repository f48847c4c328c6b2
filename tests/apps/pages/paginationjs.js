import "./jquery.js";
import "paginationjs";
import "paginationjs/dist/pagination.css";
import { app, products } from "./products.js";

const item = (product) => `<li><b>${product.name}</b> <span>${product.city}</span></li>`;

app.innerHTML = '<div id="data-container"></div><div id="pagination-container"></div>';
jQuery("#pagination-container").pagination({
  dataSource: products,
  callback: (shown) => jQuery("#data-container").html(`<ul>${shown.map(item).join("")}</ul>`),
});
