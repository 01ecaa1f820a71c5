# A problem for each of the ways in which `auto` solves a large one.
datasets:
  # Newton with a sampled Hessian, from a fit to a few of the rows
  - {name: synthetic, n_samples: 60000, n_features: 40, correlation: 0.5}
  # L-BFGS; under l1, on a working set
  - {name: synthetic, n_samples: 20000, n_features: 5000, density: 0.005}
  # The space of the rows; under l1, a path of stronger penalties
  - {name: synthetic, n_samples: 100, n_features: 5000}
  # Many classes
  - {name: embeddings, n_samples: 6000, n_features: 128, n_classes: 40}
penalties:
  - {penalty: l2, C: 1}
  - {penalty: l1, alpha_ratio: 0.1}
solvers: [auto]
timeout: 30
