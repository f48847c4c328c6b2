setup:
  - request:
      url: ${input}oauth/token/
      auth: {user: crawler, password: "${secret.PASSWORD}"}
      form: {grant_type: client_credentials}
  - extract:
      token: {json: $.access_token}
steps:
  - paginate:
      request:
        url: ${input}api/oauth/
        query: {page: "${page}"}
        headers: {Authorization: "Bearer ${setup.token}"}
  - each: {json: "$.results[*]"}
  - extract:
      id: {json: $.id}
      name: {json: $.name}
      city: {json: $.city}
      price: {json: $.price}
