steps:
  - goto: ${input}
  - paginate: {next: .pagination .active + li a}  # the pager has only numbers
  - each: .list li
  - extract:
      name: .name
      city: .city
