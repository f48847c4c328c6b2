steps:
  - paginate:
      request:
        url: ${input}graphql
        body:
          query: |
            query ($first: Int!, $after: String) {
              products(first: $first, after: $after) {
                edges { node { name city price } }
                pageInfo { endCursor hasNextPage }
              }
            }
          variables: {first: 50, after: "${cursor}"}
      cursor: {json: $.data.products.pageInfo.endCursor}
      while: {json: $.data.products.pageInfo.hasNextPage}
  - each: {json: "$.data.products.edges[*].node"}
  - extract:
      name: {json: $.name}
      city: {json: $.city}
      price: {json: $.price}
