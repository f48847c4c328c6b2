steps:
  - goto: ${input}
  - paginate: {next: a.next}
  - each: article
  - extract:
      name: .article-title
      city: .article-category
      price: {css: .article-entry, type: number}
