input: {numbers: 3}
strategy: backwards
site: {concurrency: 1}
steps:
  - goto: https://shop.example/item/${input}
  - extract:
      name: h1
      rating: {css: .rating, type: stars}
  - count: {css: .review, as: reviews}
