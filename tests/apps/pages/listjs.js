import List from "list.js";
import { app, products } from "./products.js";

const item = '<li><h3 class="name"></h3><p class="city"></p></li>';

app.innerHTML = `
  <style>.pagination li { display: inline-block; padding: 5px }</style>
  <input class="search" placeholder="Search">
  <button class="sort" data-sort="name">Sort by name</button>
  <ul class="list"></ul>
  <ul class="pagination"></ul>`;
new List(app, { valueNames: ["name", "city"], item, page: 10, pagination: true }, products);
