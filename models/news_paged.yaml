# The paged-list pattern: walks back through each list until a page has nothing new, and reads the new articles.
# Put your site's lists in `input` and its URL patterns in `follow`, and give it a schedule.
description: New articles from the paged lists of a news site
input:
  - http://127.0.0.1:8313/category/world/
  - http://127.0.0.1:8313/category/sport/
  - http://127.0.0.1:8313/category/culture/
key: [url] # the canonical address, so a story under several URLs is one record
steps:
  - goto: "${input}"
  # `max_pages` keeps the first run out of the archive. For a numeric offset or a button that loads more, write
  #   {url: "${input}&offset=${page}", start: 0, step: 20, until: seen, max_pages: 20}
  #   {more: button.more, until: seen, max_pages: 20}
  - paginate: {next: a.next, until: seen, max_pages: 20}
  - follow:
      css: a[href]
      include: ['/\d{4}/\d\d/[^/]+'] # keep
      exclude: ['/(tag|author|category)/'] # avoid
      only_new: true
      dead: skip
  - article:
