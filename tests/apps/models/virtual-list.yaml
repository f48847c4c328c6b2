steps:
  - goto: ${input}
  - each: .product
  - extract:
      name: .name
      city: .city
