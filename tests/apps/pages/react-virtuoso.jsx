import { createRoot } from "react-dom/client";
import { Virtuoso } from "react-virtuoso";
import { Product } from "./product.jsx";
import { app, products } from "./products.js";

createRoot(app).render(
  <Virtuoso style={{ height: 400 }} data={products} itemContent={(_, product) => <Product product={product} />} />,
);
