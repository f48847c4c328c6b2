import "bootstrap/dist/css/bootstrap.css";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import InfiniteScroll from "react-infinite-scroll-component";

const BATCH = 25;
const fetchBatch = async (number) => (await (await fetch(`/batches/${number}`)).json()).products;

function Card({ product }) {
  return (
    <div className="card mb-3">
      <div className="card-body">
        {product.badge && <span className="badge text-bg-danger float-end">{product.badge}</span>}
        <h5 className="card-title">{product.name}</h5>
        <h6 className="card-subtitle mb-2 text-body-secondary">{product.city}</h6>
        <p className="card-text">€{product.price.toFixed(2)}</p>
        {product.tags.map((tag) => (
          <a key={tag} className="card-link" href={`#${tag}`}>
            {tag}
          </a>
        ))}
      </div>
    </div>
  );
}

function Cards({ first }) {
  const [batches, setBatches] = useState([first]);
  const products = batches.flat();
  return (
    <InfiniteScroll
      dataLength={products.length}
      next={async () => setBatches([...batches, await fetchBatch(batches.length + 1)])}
      hasMore={batches.at(-1).length === BATCH}
      loader={<h4>Loading...</h4>}
      endMessage={<p>You have seen it all</p>}
    >
      {products.map((product) => (
        <Card key={product.id} product={product} />
      ))}
    </InfiniteScroll>
  );
}

createRoot(document.querySelector("#app")).render(<Cards first={await fetchBatch(1)} />);
