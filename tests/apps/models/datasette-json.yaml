steps:
  - goto: ${input}shop/products.json
  - paginate: {next: {json: $.next_url}}
  - each: {json: "$.rows[*]"}
  - extract:
      id: {json: "$[0]"}
      name: {json: "$[1]"}
      city: {json: "$[2]"}
      price: {json: "$[3]"}
