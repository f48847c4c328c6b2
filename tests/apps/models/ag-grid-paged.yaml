steps:
  - goto: ${input}
  - paginate: {next: "[aria-label='Next Page']"}
  - each: .ag-row
  - extract:
      id: {css: "[col-id=id]", type: int}
      name: "[col-id=name]"
      city: "[col-id=city]"
      price: {css: "[col-id=price]", type: number}
