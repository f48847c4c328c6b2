setup:
  - goto: ${input}admin/login/?next=/admin/
  - fill: {css: "#id_username", value: ann}
  - fill: {css: "#id_password", value: "${secret.PASSWORD}"}
  - click: input[type=submit]
steps:
  - goto: ${input}admin/shop/product/
  - paginate: {next: .paginator .this-page + a}  # the pager has only numbers
  - table:
      css: "#result_list"
      columns:
        id: {heading: ID, type: int}
        name: Name
        city: City
        price: {heading: Price, type: number}
