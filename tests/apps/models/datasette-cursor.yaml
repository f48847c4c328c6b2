steps:
  - paginate:
      request:
        url: ${input}shop/products.json
        query: {_shape: objects, _next: "${cursor}"}
      cursor: {json: $.next}
      total: {json: $.filtered_table_rows_count}
  - each: {json: "$.rows[*]"}
  - extract:
      id: {json: $.id}
      name: {json: $.name}
      city: {json: $.city}
      price: {json: $.price}
