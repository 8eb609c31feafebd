triggers:
  - type: FromPipelineDataEvent@1
transformations:
  - type: MakeHttpRequest@1
    description: Look up the customer
    apiConfiguration: erp
    url: /customers/{id}
    pathParameters:
      - { name: id, valuePath: $.order.customer }
    acceptStatus: [404]
    statusTargetPath: $.customerStatus
    targetPath: $.customer
    cacheFor: 00:05:00
  - type: If@1
    path: $.customerStatus
    operator: Equal
    valueType: Int
    value: 404
    transformations:
      - type: SetPrimitiveValue@1
        description: Bill an unknown customer in advance
        targetPath: $.order.payment
        value: advance
  - type: Once@1
    name: bookings
    keyPath: $.order.id
    transformations:
      - type: MakeHttpRequest@1
        description: Book the order
        apiConfiguration: erp
        method: POST
        url: /orders
        bodyPath: $.order
        acceptStatus: [409] # a clerk has entered it already
        targetPath: $.booking
