steps:
  - goto: ${input}
  - paginate: {next: .wp-block-query-pagination-next}
  - each: .wp-block-post
  - extract:
      name: .wp-block-post-title
      city: .wp-block-post-excerpt
