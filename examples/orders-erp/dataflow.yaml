# Books orders at an ERP that is not always well. Try: node examples/orders-erp/demo.mjs
tenantId: shop
rtId: 67e132d6477e78e980bbb800
name: OrdersErp
# With a broker, also set 'store' to a PostgreSQL configuration, where the replicas share the keys of Once@1.
configurations:
  erp:
    baseUrl: ${ERP_URL:-http://127.0.0.1:8090}/api
    oauth:
      tokenUrl: ${ERP_URL:-http://127.0.0.1:8090}/token
      clientId: shop
      clientSecret: ${ERP_SECRET:-demo-secret}
pipelines:
  - name: Intake
    rtId: 67e132d6477e78e980bbb801
    definition: intake.yaml
  - name: Book
    rtId: 67e132d6477e78e980bbb802
    definition: book.yaml
    orderBy: $.order.customer
    # Seconds, so that the demo is short. A real ERP would get ['00:01:00', '00:05:00', '00:30:00'].
    redelivery: ['00:00:01', '00:00:05']
