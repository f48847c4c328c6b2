steps:
  - goto: ${input}products/content/
  - paginate: {next: {link_text: ›}}
  - table:
      css: table
      columns:
        id: {heading: id, type: int}
        name: name
        city: city
        price: {heading: price, type: number}
