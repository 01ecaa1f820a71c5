# Well-conditioned problems, so that rounding, which differs between machines, does not move the work counts.
datasets:
  - {name: synthetic, n_samples: 2000, n_features: 40, correlation: 0.5}
  - {name: synthetic, n_samples: 2000, n_features: 300, density: 0.05}
  - {name: wine, standardize: true}
penalties:
  - {penalty: l2, alpha: 0.01}
  - {penalty: l1, alpha_ratio: 0.1}
solvers: [gd, fista, saga, cg, bfgs, lbfgs, newton, newton-cg, cd, auto, estimator]
timeout: 30
