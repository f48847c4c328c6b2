steps:
  - goto: ${input}
  - paginate: {next: "[aria-label='Next page']"}
  - table:
      css: .q-table
      columns:
        id: {heading: Id, type: int}
        name: Name
        city: City
        price: {heading: Price, type: number}
