steps:
  - goto: ${input}
  - paginate: {next: .paginationjs-next}
  - each: "#data-container li"
  - extract:
      name: b
      city: span
