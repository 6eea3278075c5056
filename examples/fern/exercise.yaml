# Write `total`, which adds up a list, by recursion and with patterns.
rules:
  - { binding: total, inspection: UsesDirectRecursion }
  - { binding: total, inspection: "Intransitive:UsesPatternMatching" }
  - { binding: total, inspection: "Not:Uses:sum" }
  - pattern: if $XS == [] then $A else $B
    expected: false
    message: tell an empty list by a pattern, and not by a comparison
tests:
  - { call: "total []", value: 0 }
  - { call: "total [3, 4, 5]", value: 12 }
