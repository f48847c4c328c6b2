steps:
  - goto: ${input}
  - paginate: {next: "a[aria-label=Next]"}
  - each: article
  - extract:
      name: h2
      city: p
