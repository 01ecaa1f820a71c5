# Two features and no intercept make two parameters, so the report draws each solver's path over the contours.
# One feature is five times the scale of the other; the second problem has the same rows, standardised.
datasets:
  - {name: synthetic, n_features: 2, scale_ratio: 5, standardize: [false, true]}
penalties:
  - {penalty: l2, alpha: 0.01}
fit_intercept: false
solvers:
  - {name: gd, learning_rate: [0.05, 0.5, 2]}
  - lbfgs
  - newton
max_iter: 2000
