title: Products
theme: landscape
index_generator:
  per_page: 10
  order_by: -date
