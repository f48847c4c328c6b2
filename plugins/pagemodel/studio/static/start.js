import { root } from "./api.js";
import { problem } from "./widgets.js";

const main = document.querySelector("main");
const { script, given } = document.body.dataset;
for (const link of document.querySelectorAll("header nav a")) {
  if (link.pathname === location.pathname) link.setAttribute("aria-current", "page");
}
try {
  const { default: show } = await import(`${root}/static/${script}.js`);
  await show(main, JSON.parse(given));
} catch (error) {
  main.replaceChildren(problem(error, () => location.reload()));
}
