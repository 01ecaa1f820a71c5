# With two features the report draws the decision boundary: first for two classes, then for the three of iris,
# where one-vs-rest also shows each class against the others.
datasets:
  - {name: synthetic, n_samples: 200, n_features: 2, test_size: 0}
  - {name: iris, columns: [3, 4], test_size: 0}
penalties:
  - {penalty: l2, C: 10}
multiclass: [multinomial, ovr]
solvers: [lbfgs, newton]
repeats: 3
