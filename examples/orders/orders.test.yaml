# Try: dataflow-host test examples/orders
dataflow: dataflow.yaml
tests:
  - name: Intake sends each order to Checkout
    pipeline: Intake
    expect:
      events:
        - { to: Checkout, payload: { order: { id: 1, quantity: '2' } } }
        - { to: Checkout, payload: { order: { id: 2, quantity: a few } } }
        - { to: Checkout, payload: { order: { id: 3, quantity: '5' } } }

  - name: Pricing adds the total
    pipeline: Pricing
    input: { order: { id: 3, quantity: '5' } }
    expect:
      output: { order: { id: 3, quantity: 5, total: 47.5 } }

  - name: Pricing refuses a quantity that is no number
    pipeline: Pricing
    input: { order: { id: 2, quantity: a few } }
    expect:
      error: WRONG_TYPE

  - name: Checkout tells everyone of a priced order
    pipeline: Checkout
    input: { order: { id: 1, quantity: '2' } }
    replies:
      - { from: Pricing, result: { order: { id: 1, total: 19 } } }
    expect:
      calls:
        - { to: Pricing, payload: { order: { id: 1, quantity: '2' } } }
      events:
        - { to: broadcast, payload: { sold: { id: 1, total: 19 } } }

  - name: Checkout sells nothing when Pricing fails
    pipeline: Checkout
    input: { order: { id: 2 } }
    replies:
      - { from: Pricing, error: no quantity }
    expect:
      error: no quantity
      events: []
