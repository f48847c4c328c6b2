steps:
  - goto: ${input}
  - paginate: {scroll: page}
  - each: h2
  - extract: {name: .}
