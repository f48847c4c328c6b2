steps:
  - goto: ${input}
  - paginate: {next: .ant-pagination-next}
  - table:
      css: .ant-table
      columns:
        id: {heading: Id, type: int}
        name: Name
        city: City
        price: {heading: Price, type: number}
