checks:
  - id: booking-model  # `why` comes from the model's docstring
    rule: {rule: python, callable: "booking.py:Booking.model_validate", style: raises}

known_good:
  - id: weekend
    provenance: synthetic
    example:
      travellers: [{name: Traveller One, age: 34}]
      departs: 2026-05-08
      returns: 2026-05-10
      price: 312.5
      currency: EUR

# `at` makes sure that the model fails each mutant for the reason that it was made for.
mutations:
  - {id: nobody, operator: {op: clear, path: travellers}, at: travellers, applies_to: "*", targets: [booking-model]}
  - id: negative-age
    operator: {op: set, path: "travellers[0].age", value: -1}
    at: travellers[0].age
    applies_to: "*"
    targets: [booking-model]
  - {id: free, operator: {op: set, path: price, value: 0}, at: price, applies_to: "*", targets: [booking-model]}
  - {id: no-currency, operator: {op: delete, path: currency}, at: currency, applies_to: "*", targets: [booking-model]}
  - {id: time-travel, operator: {op: set, path: returns, value: 2026-05-01}, applies_to: "*", targets: [booking-model]}
