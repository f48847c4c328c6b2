import InfiniteScroll from "infinite-scroll";

const app = document.querySelector("#app");
const list = new InfiniteScroll(app, { path: "/batches/{{#}}", responseBody: "json", history: false });
list.pageIndex = 0;
list.on("load", ({ products }) => {
  app.insertAdjacentHTML("beforeend", products.map(({ name }) => `<h2>${name}</h2>`).join(""));
});
list.loadNextPage();
