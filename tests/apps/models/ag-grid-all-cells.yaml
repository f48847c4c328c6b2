steps:
  - goto: ${input}
  - each: .ag-row
  - extract:
      cells: {css: .ag-cell, all: true}
