steps:
  - goto: ${input}
  - each: .ag-row
  - extract:
      id: {css: "[col-id=id]", type: int}
      name: "[col-id=name]"
      week16: {css: "[col-id=week16]", type: int}
