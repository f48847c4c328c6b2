site:
  auth: {user: ann, password: "${secret.PASSWORD}"}
steps:
  - request: ${input}api/basic/
  - paginate: {next: {json: $.next}}
  - each: {json: "$.results[*]"}
  - extract:
      id: {json: $.id}
      name: {json: $.name}
      city: {json: $.city}
      price: {json: $.price}
