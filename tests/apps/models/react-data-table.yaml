steps:
  - goto: ${input}
  - paginate: {next: "#pagination-next-page"}
  - each: .rdt_TableRow
  - extract:
      id: {css: "[data-column-id='1']", type: int}
      name: "[data-column-id='2']"
      city: "[data-column-id='3']"
      price: {css: "[data-column-id='4']", type: number}
