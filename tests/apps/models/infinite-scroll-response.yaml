steps:
  - goto: ${input}
  - paginate: {scroll: page}
  - response: /batches/
  - each: {json: "$.products[*]"}
  - extract:
      id: {json: $.id}
      name: {json: $.name}
      city: {json: $.city}
      price: {json: $.price}
