steps:
  - goto: ${input}
  - paginate: {next: "[aria-label='Go to next page']"}
  - each: .MuiDataGrid-row
  - extract:
      id: {css: "[data-field=id]", type: int}
      name: "[data-field=name]"
      city: "[data-field=city]"
      price: {css: "[data-field=price]", type: number}
