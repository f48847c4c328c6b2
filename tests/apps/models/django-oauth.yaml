setup:
  - request:
      url: ${input}oauth/token/
      form: {grant_type: client_credentials, client_id: crawler, client_secret: "${secret.PASSWORD}"}
  - extract:
      token: {json: $.access_token}
site:
  headers: {Authorization: "Bearer ${setup.token}"}
steps:
  - request: ${input}api/oauth/
  - paginate: {next: {json: $.next}}
  - each: {json: "$.results[*]"}
  - extract:
      id: {json: $.id}
      name: {json: $.name}
      city: {json: $.city}
      price: {json: $.price}
