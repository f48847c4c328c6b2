setup:
  - request:
      url: ${input}api/token/
      body: {username: ann, password: "${secret.PASSWORD}"}
  - extract:
      token: {json: $.token}
steps:
  - request:
      url: ${input}api/cursors/
      headers: {Authorization: "Token ${setup.token}"}
  - paginate: {next: {json: $.next}}
  - each: {json: "$.results[*]"}
  - extract:
      id: {json: $.id}
      name: {json: $.name}
      city: {json: $.city}
      price: {json: $.price}
