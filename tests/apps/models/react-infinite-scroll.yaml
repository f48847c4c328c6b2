steps:
  - goto: ${input}
  - paginate: {scroll: page}
  - each: .card
  - extract:
      name: .card-title
      city: .card-subtitle
      price: {css: .card-text, type: number}
      tags: {css: .card-link, all: true}
      badge: {css: .badge, optional: true}
