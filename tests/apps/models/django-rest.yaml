steps:
  - goto: ${input}api/products/?format=json
  - paginate: {next: {json: $.next}}
  - each: {json: "$.results[*]"}
  - extract:
      id: {json: $.id}
      name: {json: $.name}
      city: {json: $.city}
      price: {json: $.price}
