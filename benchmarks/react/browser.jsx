// Hydrates a page that the server rendered, or renders an empty one from the shop's API.
import { useEffect, useState } from "react";
import { createRoot, hydrateRoot } from "react-dom/client";
import { Page } from "./page.jsx";
import "./page.css";

const get = async (path) => (await fetch(path)).json();

async function fetchContent(path) {
  const number = path.split("/").at(-1);
  if (path.startsWith("/react/item/")) {
    return { number, product: await get(`/api/item/${number}`) };
  }
  const { page, items, more } = await get(path.replace("/react/list", "/api/50"));
  return { root: "/react", number, items, next: more && `${page + 1}` };
}

function FetchingPage() {
  const [content, setContent] = useState();
  useEffect(() => {
    fetchContent(location.pathname).then(setContent);
  }, []);
  return <Page content={content} />;
}

const root = document.getElementById("root");
const sent = document.getElementById("content");
if (sent) {
  hydrateRoot(root, <Page content={JSON.parse(sent.textContent)} />);
} else {
  createRoot(root).render(<FetchingPage />);
}
