setup:
  - goto: ${input}admin/login/?next=/admin/
  - fill: {css: "#id_username", value: ann}
  - fill: {css: "#id_password", value: "${secret.PASSWORD}"}
  - click: input[type=submit]
steps:
  - paginate: {url: "${input}admin/shop/product/?p=${page}"}
  - table:
      css: "#result_list"
      columns:
        id: {heading: ID, type: int}
        name: Name
        city: City
        price: {heading: Price, type: number}
