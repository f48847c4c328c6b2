steps:
  - goto: ${input}
  - paginate: {next: .btn-next}
  - table:
      css: .el-table
      columns:
        id: {heading: Id, type: int}
        name: Name
        city: City
        price: {heading: Price, type: number}
