// What reaches out of the studio's frame: links, and the address that Airflow shows.
import { h } from "./widgets.js";

/** Airflow's frame may open no tab and save no file, but a link in Airflow may. */
export function clickOutsideFrame(properties) {
  Object.assign(window.parent.document.createElement("a"), properties).click();
}

export function outerLink(text, properties) {
  const onclick = (event) => {
    event.preventDefault();
    event.stopPropagation();
    clickOutsideFrame(properties);
  };
  return h("a", { ...properties, onclick }, text);
}

/** A link to a file that the server sends as an attachment. `tag` may have classes. */
export function downloadLink(tag, text, href) {
  const onclick = (event) => {
    event.preventDefault();
    clickOutsideFrame({ href });
  };
  return h(tag, { href, onclick }, text);
}

export const isWebAddress = (text) => /^https?:\/\/\S+$/i.test(text);

/** Crawled text, which is a link only if it is a web address. */
export const address = (text) =>
  isWebAddress(text) ? outerLink(text, { href: text, target: "_blank", rel: "noopener noreferrer" }) : text;

/** Changes the screen's address, for a reload or a bookmark. Airflow copies its frame's only when that has loaded. */
export function replaceAddress(url) {
  history.replaceState(null, "", url);
  window.frameElement?.dispatchEvent(new Event("load"));
}
