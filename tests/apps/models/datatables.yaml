steps:
  - goto: ${input}
  - paginate: {next: .dt-paging-button.next}
  - table:
      css: "#products"
      columns:
        id: {heading: Id, type: int}
        name: Name
        city: City
        price: {heading: Price, type: number}
