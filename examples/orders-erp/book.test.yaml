dataflow: dataflow.yaml
pipeline: Book
tests:
  - name: books an order, after the ERP has come back
    input: { order: { id: 1, customer: north, article: M8 } }
    http:
      - { url: /api/customers/north, body: { id: north } }
      - { url: /api/orders, down: true }
      - { url: /api/orders, status: 201, body: { number: 17 } }
    expect:
      outputContains: { booking: { number: 17 } }
      orderKey: north
      keys:
        - { key: 1, value: done }

  - name: bills an unknown customer in advance
    input: { order: { id: 1, customer: west } }
    http:
      - { method: GET, status: 404 }
      - { method: POST, status: 201 }
    expect:
      requests:
        - { url: /api/customers/west }
        - { body: { id: 1, customer: west, payment: advance } }

  - name: does not book an order again
    input: { order: { id: 1, customer: north } }
    keys:
      - { key: 1, value: done }
    http:
      - { method: GET }
    expect:
      requests:
        - { method: GET }

  - name: tries again later after a server error
    input: { order: { id: 1, customer: north } }
    http:
      - { method: GET }
      - { method: POST, status: 500 }
    expect:
      errorKind: Transient
      keys:
        - { key: 1, value: null }

  - name: leaves an order to a person if the answer is lost
    input: { order: { id: 1, customer: north } }
    http:
      - { method: GET }
      - { method: POST, error: connection reset }
    expect:
      error: ONCE_UNKNOWN
      errorKind: Final
