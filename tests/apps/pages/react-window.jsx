import { createRoot } from "react-dom/client";
import { List } from "react-window";
import { Product } from "./product.jsx";
import { app, products } from "./products.js";

function Row({ index, style, ariaAttributes }) {
  return <Product product={products[index]} style={style} {...ariaAttributes} />;
}

createRoot(app).render(
  <List rowComponent={Row} rowCount={products.length} rowHeight={25} rowProps={{}} style={{ height: 400 }} />,
);
