# Two features with all their products up to degree 6, and few rows. Under Trends, a slider moves along the
# strengths: a weak penalty bends the boundary around single rows, and the test error rises.
datasets:
  - {name: synthetic, n_samples: 3000, n_features: 2, polynomial: 6, standardize: true, test_size: 0.97}
penalties:
  - {penalty: l2, alpha: [1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 1, 100]}
solvers: [newton]
repeats: 1
