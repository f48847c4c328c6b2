steps:
  - goto: ${input}
  - paginate: {more: button.btn}
  - table:
      css: table
      columns:
        id: {heading: Id, type: int}
        name: Name
        city: City
        price: {heading: Price, type: number}
