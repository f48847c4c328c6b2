steps:
  - goto: ${input}
  - paginate: {next: .dt-paging-button.next}
  - response: /datatables
  - each: {json: "$.data[*]"}
  - extract:
      id: {json: $.id}
      name: {json: $.name}
      city: {json: $.city}
      price: {json: $.price}
