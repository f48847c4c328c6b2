steps:
  - goto: ${input}shop/products
  - paginate: {next: {link_text: Next page}}
  - table:
      css: table.rows-and-columns
      columns:
        id: {heading: id, type: int}
        name: name
        city: city
        price: {heading: price, type: number}
