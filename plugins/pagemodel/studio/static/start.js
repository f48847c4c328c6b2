import { root } from "./api.js";
import { tellOfLeftJob } from "./jobs.js";
import { failedScreen } from "./widgets.js";

// Under Airflow 3.1.0 the studio's cookie is a copy of Airflow's stored login, and must end with it.
const copy = document.cookie.match(/(?:^|; )pagemodel_token=([^;]*)/)?.[1];
if (copy && copy !== localStorage.getItem("token")) {
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS
  document.cookie = `pagemodel_token=; path=${root}; max-age=0`;
  location.reload();
}

const main = document.querySelector("main");
const { script, given } = document.body.dataset;
const section = [...document.querySelectorAll("header nav a")].findLast((a) =>
  location.pathname.startsWith(a.pathname),
);
section?.setAttribute("aria-current", "page");
tellOfLeftJob();
try {
  const { default: show } = await import(`${root}/static/${script}.js`);
  await show(main, JSON.parse(given));
} catch (error) {
  failedScreen(main, error, () => location.reload());
}
