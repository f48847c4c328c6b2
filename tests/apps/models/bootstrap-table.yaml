steps:
  - goto: ${input}
  - paginate: {next: .page-next a}
  - table:
      css: "#table"
      columns:
        id: {heading: Id, type: int}
        name: Name
        city: City
        price: {heading: Price, type: number}
