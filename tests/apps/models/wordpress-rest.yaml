steps:
  - paginate: {url: "${input}wp-json/wp/v2/posts?page=${page}"}
  - each: {json: "$[*]"}
  - extract:
      name: {json: $.title.rendered}
