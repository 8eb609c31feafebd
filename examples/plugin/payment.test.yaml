pipeline: payment.yaml
tests:
  - name: hides all but the last four characters
    input: { iban: DE004711 }
    expect:
      output: { iban: '****4711' }

  - name: fails without a text
    input: { iban: 4711 }
    expect:
      error: WRONG_TYPE
