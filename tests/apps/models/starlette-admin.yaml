steps:
  - goto: ${input}admin/product/list
  - paginate: {next: "[aria-label='Next page']"}
  - table:
      css: table
      columns:
        id: {heading: Id, type: int}
        name: Name
        city: City
        price: {heading: Price, type: number}
