# The sections pattern: opens each seed page, and reads the articles that it links to and no earlier run has read.
# Put your site's sections in `input` and its URL patterns in `follow`. Then give it a schedule, often enough that no
# story leaves its section's first page between two runs; news_paged.yaml has no such limit.
description: New articles from the sections of a news site
input:
  - http://127.0.0.1:8313/category/world/
  - http://127.0.0.1:8313/category/sport/
  - http://127.0.0.1:8313/category/culture/
key: [url] # the canonical address, so a story under several URLs is one record
steps:
  - goto: "${input}"
  - follow:
      css: a[href]
      include: ['/\d{4}/\d\d/[^/]+'] # keep
      exclude: ['/(tag|author|category)/'] # avoid
      only_new: true
      dead: skip
  - article:
