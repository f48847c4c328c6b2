steps:
  - goto: ${input}products/
  - paginate: {next: .next a}
  - table:
      css: table
      columns:
        id: {heading: ID, type: int}
        name: Name
        city: City
        price: {heading: Price, type: number}
