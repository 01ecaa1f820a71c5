# How the time grows with the rows, and with the features. The report fits an exponent to each solver.
datasets:
  - {name: synthetic, n_samples: [1000, 3000, 10000, 30000, 100000], n_features: 20, correlation: 0.5, test_size: 0}
  - {name: synthetic, n_samples: 5000, n_features: [25, 50, 100, 200, 400], correlation: 0.5, test_size: 0}
penalties:
  - {penalty: l2, alpha: 1e-3}  # a fixed C would weaken the penalty as the rows grow
solvers: [gd, saga, lbfgs, newton, cd, auto]
timeout: 2
repeats: 3
