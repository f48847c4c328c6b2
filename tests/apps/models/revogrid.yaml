steps:
  - goto: ${input}
  - each: revogr-data .rgRow
  - extract:
      id: {css: "[data-rgcol='0']", type: int}
      name: "[data-rgcol='1']"
      city: "[data-rgcol='2']"
      price: {css: "[data-rgcol='3']", type: number}
