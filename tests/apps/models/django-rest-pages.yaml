setup:
  - request:
      url: ${input}api/token/
      body: {username: ann, password: "${secret.PASSWORD}"}
  - extract:
      token: {json: $.token}
site:
  headers: {Authorization: "Token ${setup.token}"}
steps:
  - paginate:
      request:
        url: ${input}api/pages/
        query: {page: "${page}"}
      total: {json: $.count}
  - each: {json: "$.results[*]"}
  - extract:
      id: {json: $.id}
      name: {json: $.name}
      city: {json: $.city}
      price: {json: $.price}
