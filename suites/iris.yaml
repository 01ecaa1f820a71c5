# Three classes, as one softmax model and as three binary ones.
datasets:
  - {name: iris, standardize: true}
penalties:
  - {penalty: l2, C: 1}
  - {penalty: l1, C: 1}
multiclass: [multinomial, ovr]
timeout: 0.3
