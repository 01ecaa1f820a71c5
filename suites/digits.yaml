# Ten classes and 650 parameters: enough for the cost of a Hessian to show.
datasets:
  - {name: digits, scale: 0.0625}
penalties:
  - {penalty: l2, C: 1}
  - {penalty: l1, alpha_ratio: 0.01}
solvers: [gd, fista, saga, cg, bfgs, lbfgs, newton, newton-cg, cd, auto, estimator]
timeout: 2
