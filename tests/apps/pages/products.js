export const app = document.querySelector("#app");
export const products = await (await fetch("/products.json")).json();
export const fields = Object.keys(products[0]);
export const heading = (field) => field[0].toUpperCase() + field.slice(1);
