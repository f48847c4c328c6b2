steps:
  - goto: ${input}
  - paginate: {next: ".mantine-Pagination-control:last-child"}  # an arrow with no label
  - each: .mantine-Card-root
  - extract:
      name: .mantine-Group-root p
      city: p[data-size=sm]
      price: {css: "p[data-size=xl]", type: number}
      badge: {css: .mantine-Badge-root, optional: true}
