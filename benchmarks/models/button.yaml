site: {concurrency: 2, rate: 100000/s}
key: [sku]
steps:
  - goto: ${input}
  - paginate: {next: button.next}
  - each: {css: button.item, back: button.back}
  - click: .
  - extract:
      name: .name
      brand: .brand
      sku: .sku
      colour: .colour
      size: .size
      material: .material
      origin: .origin
      summary: .summary
      price: {css: .price, type: number}
      stock: {css: .stock, type: int}
