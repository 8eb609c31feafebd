# Events, a broadcast, an awaited call and a failure. Try: dataflow-host run examples/orders --once
tenantId: shop
rtId: 67e132d6477e78e980bbb600
name: Orders
pipelines:
  - name: Intake
    rtId: 67e132d6477e78e980bbb601
    definition: intake.yaml
  - name: Checkout
    rtId: 67e132d6477e78e980bbb602
    definition: checkout.yaml
    errorPipeline: Problems
    concurrency: 1
  - name: Pricing
    rtId: 67e132d6477e78e980bbb603
    definition: pricing.yaml
    events: none # it only answers calls, so the broadcast passes it by
  - name: Shipping
    rtId: 67e132d6477e78e980bbb604
    definition: shipping.yaml
  - name: Problems
    rtId: 67e132d6477e78e980bbb605
    definition: problems.yaml
