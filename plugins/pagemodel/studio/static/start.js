import { root } from "./api.js";
import { failedScreen } from "./widgets.js";

const main = document.querySelector("main");
const { script, given } = document.body.dataset;
const section = [...document.querySelectorAll("header nav a")].findLast((a) =>
  location.pathname.startsWith(a.pathname),
);
section?.setAttribute("aria-current", "page");
try {
  const { default: show } = await import(`${root}/static/${script}.js`);
  await show(main, JSON.parse(given));
} catch (error) {
  failedScreen(main, error, () => location.reload());
}
