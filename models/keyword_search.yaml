# Searches for its seed phrases, and for what has lately stood out in their results. Put your site's search in `goto`,
# and give it a schedule.
description: A search that follows the news
input:
  - solar power
  - {keywords: keyword_search, field: text, top: 10, stop: [advertisement]}
key: [url]
keep: all
checks: {min_records: 0}
steps:
  - goto: "http://127.0.0.1:8312/search?q=${input}"
  - each: {json: "$.results[*]", optional: true}
  - extract:
      url: {json: $.url}
      title: {json: $.title}
      text: {json: $.summary}
