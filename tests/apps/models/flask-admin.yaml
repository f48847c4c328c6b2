steps:
  - goto: ${input}admin/product/
  - paginate: {next: {link_text: ">"}}
  - table:
      css: table.model-list
      columns:
        name: Name
        city: City
        price: {heading: Price, type: number}
