steps:
  - paginate:
      request:
        url: ${input}shop/products.json
        query: {_shape: array, id__gt: "${cursor}"}
      cursor: {json: "$[-1].id"}
  - each: {json: "$[*]"}
  - extract:
      id: {json: $.id}
      name: {json: $.name}
      city: {json: $.city}
      price: {json: $.price}
