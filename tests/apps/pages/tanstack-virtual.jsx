import { useWindowVirtualizer } from "@tanstack/react-virtual";
import { createRoot } from "react-dom/client";
import { Product } from "./product.jsx";
import { app, products } from "./products.js";

// The "window" example: the page itself scrolls.
function Products() {
  const scrollMargin = app.offsetTop;
  const virtualizer = useWindowVirtualizer({ count: products.length, estimateSize: () => 35, scrollMargin });
  return (
    <div style={{ height: virtualizer.getTotalSize(), position: "relative" }}>
      {virtualizer.getVirtualItems().map(({ key, index, size, start }) => (
        <Product
          key={key}
          product={products[index]}
          style={{ position: "absolute", top: 0, height: size, transform: `translateY(${start - scrollMargin}px)` }}
        />
      ))}
    </div>
  );
}

createRoot(app).render(<Products />);
