export function Product({ product, ...attributes }) {
  return (
    <div className="product" {...attributes}>
      <span className="name">{product.name}</span> <span className="city">{product.city}</span>
    </div>
  );
}
