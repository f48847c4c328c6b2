steps:
  - goto: ${input}
  - download: {css: a.export, as: export}
  - fill:
      css: input[type=file]
      value: [uploads/cities.csv, "${export}"]
  - each: "#received li"
  - extract:
      name: b
      lines: {css: i, type: int}
  - yield: [name, lines]
