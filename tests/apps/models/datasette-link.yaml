steps:
  - request: ${input}shop/products.json?_shape=array
  - paginate: {next: {header: Link}}
  - each: {json: "$[*]"}
  - extract:
      id: {json: $.id}
      name: {json: $.name}
      city: {json: $.city}
      price: {json: $.price}
