tenantId: shop
rtId: 67e132d6477e78e980bbb800
name: Payments
pipelines:
  - name: Payment
    rtId: 67e132d6477e78e980bbb801
    definition: payment.yaml
