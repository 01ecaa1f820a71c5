# Plain stochastic gradients converge slowly, so they get a looser target.
datasets:
  - {name: synthetic, n_samples: 5000, n_features: 20}
  - {name: synthetic, n_samples: 5000, n_features: 300, density: 0.05}
penalties:
  - {penalty: l2, alpha: 0.01}
solvers: [sgd, minibatch-sgd]
target_gap: 1e-3
timeout: 30
