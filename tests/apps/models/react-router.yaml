site: {rate: 1000/s}
steps:
  - goto: ${input}
  - paginate: {next: button.next}
  - each: {css: li a, back: button.back}
  - click: .
  - extract:
      name: h2
      city: .city
