steps:
  - goto: ${input}
  - paginate: {next: "button[title=Next]"}
  - table:
      css: .gridjs-table
      columns:
        id: {heading: Id, type: int}
        name: Name
        city: City
        price: {heading: Price, type: number}
