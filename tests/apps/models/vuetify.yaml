steps:
  - goto: ${input}
  - paginate: {next: "[aria-label='Next page']"}
  - table:
      css: .v-data-table
      columns:
        id: {heading: Id, type: int}
        name: Name
        city: City
        price: {heading: Price, type: number}
