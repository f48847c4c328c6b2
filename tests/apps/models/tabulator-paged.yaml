steps:
  - goto: ${input}
  - paginate: {next: "[data-page=next]"}
  - each: .tabulator-row
  - extract:
      id: {css: "[tabulator-field=id]", type: int}
      name: "[tabulator-field=name]"
      city: "[tabulator-field=city]"
      price: {css: "[tabulator-field=price]", type: number}
