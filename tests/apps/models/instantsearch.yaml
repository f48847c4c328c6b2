steps:
  - goto: ${input}
  - paginate: {more: .ais-InfiniteHits-loadMore}
  - each: .ais-InfiniteHits-item
  - extract:
      name: h2
      city: p
      price: {css: strong, type: number}
