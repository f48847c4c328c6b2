// A catalogue whose pager keeps no URL. The query picks its router, or plain links to the server's pages.
import { useEffect, useId, useState } from "react";
import { createRoot } from "react-dom/client";
import { BrowserRouter, Link, MemoryRouter, Route, Routes, useNavigate, useParams } from "react-router";

const kind = new URLSearchParams(location.search).get("router");
const Router = kind === "memory" ? MemoryRouter : BrowserRouter;

function useJson(url) {
  const [answer, setAnswer] = useState(null);
  useEffect(() => {
    fetch(url)
      .then((response) => response.json())
      .then(setAnswer);
  }, [url]);
  return answer;
}

function List({ page, setPage }) {
  const batch = useJson(`/batches/${page}`);
  const search = useId();
  if (!batch) return <p>Loading</p>;
  return (
    <>
      <label htmlFor={search}>Search</label>
      <input id={search} />
      <ul>
        {batch.products.map(({ id, name }) => (
          <li key={id}>
            <Link to={`/products/${id}`} reloadDocument={kind === "none"}>
              {name}
            </Link>
          </li>
        ))}
      </ul>
      <button type="button" className="next" disabled={!batch.more} onClick={() => setPage(page + 1)}>
        Next
      </button>
    </>
  );
}

function Detail() {
  const product = useJson(`/data/${useParams().id}`);
  const navigate = useNavigate();
  if (!product) return <p>Loading</p>;
  return (
    <article>
      <button type="button" className="back" onClick={() => navigate(-1)}>
        Back
      </button>
      <h2>{product.name}</h2>
      <p className="city">{product.city}</p>
    </article>
  );
}

function App() {
  const [page, setPage] = useState(1);
  return (
    <Router>
      <Routes>
        <Route path="/" element={<List page={page} setPage={setPage} />} />
        <Route path="/products/:id" element={<Detail />} />
      </Routes>
    </Router>
  );
}

createRoot(document.querySelector("#app")).render(<App />);
