// Prints the pages as React renders them on a server, with Python's {placeholders} for what varies.
// Rendering each request anew would take the cores from the crawler that is being timed.
import { renderToString } from "react-dom/server";
import { Card, Next, Page } from "./page.jsx";

const FIELDS = ["name", "brand", "sku", "colour", "size", "material", "origin", "summary", "price", "stock"];
const product = Object.fromEntries(FIELDS.map((name) => [name, `{${name}}`]));
const shared = { root: "{root}", number: "{number}" };

const item = renderToString(<Page content={{ ...shared, product }} />);
const card = renderToString(<Card item="{item}" root="{root}" />);
const next = renderToString(<Next page="{page}" />);
const listOfOne = renderToString(<Page content={{ ...shared, items: ["{item}"], next: "{page}" }} />);
const list = listOfOne.replace(card, "{cards}").replace(next, "{next}");

console.log(JSON.stringify({ item, card, next, list }));
