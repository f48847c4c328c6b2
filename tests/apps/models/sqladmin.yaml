steps:
  - goto: ${input}admin/product/list
  - paginate: {next: {link_text: next}}
  - table:
      css: table
      columns:
        id: {heading: id, type: int}
        name: name
        city: city
        price: {heading: price, type: number}
