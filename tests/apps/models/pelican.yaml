steps:
  - goto: ${input}
  - paginate: {next: {link_text: ⟩}}
  - each: article
  - extract:
      name: h1
      city: a[href*=category]
      price: {css: .post-info + p, type: number}
