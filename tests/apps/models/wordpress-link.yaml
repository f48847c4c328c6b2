steps:
  - goto: ${input}wp-json/wp/v2/posts
  - paginate: {next: {header: Link}, total: {header: X-WP-Total}}
  - each: {json: "$[*]"}
  - extract:
      name: {json: $.title.rendered}
