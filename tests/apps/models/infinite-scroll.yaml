steps:
  - goto: ${input}
  - paginate: {scroll: page}
  - each: .post
  - extract:
      name: h2
      city: p
