steps:
  - goto: ${input}
  - paginate: {next: a.next}
  - each: article
  - extract:
      name: .entry-title
      city: .entry-content
