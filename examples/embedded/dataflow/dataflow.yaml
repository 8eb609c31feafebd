tenantId: shop
rtId: 67e132d6477e78e980bbb900
name: Quotes
pipelines:
  - name: Quote
    rtId: 67e132d6477e78e980bbb901
    definition:
      triggers:
        - type: FromPipelineDataEvent@1
        - type: FromHttpRequest@1
          method: POST
          path: /quote
          allowAnonymous: true
      transformations:
        - type: LookUpPrice@1
          path: $.body.article
          targetPath: $.price
          documentMode: Replace
          discountPercent: 10
