steps:
  - goto: ${input}
  - each: .slick-row
  - extract:
      id: {css: .l0, type: int}
      name: .l1
      city: .l2
      price: {css: .l3, type: number}
