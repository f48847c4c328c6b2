"""Walks a list, and weighs the evidence of its end.

A list has ended when it has stopped, its last answer is its own, and nothing shows that there is more.

- `walk` takes one step along a list, from the `position` that the step before it left.
- `search` looks for the next page with news, which `turner` turns to and `probe` judges.
- `endings` names the ways to stop, and gives the verdict.
- `looks` and `feeds` tell the list's own pages and data from a login form, a challenge or an error.
- `counts`, `strays` and `hidden` find what shows more: a stated count, another pager, rows that are not drawn.
"""
