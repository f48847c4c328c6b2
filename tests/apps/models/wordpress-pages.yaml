steps:
  - paginate:
      request:
        url: ${input}wp-json/wp/v2/posts
        query: {per_page: 20, page: "${page}"}
  - each: {json: "$[*]"}
  - extract:
      name: {json: $.title.rendered}
