# Whole fits of other libraries beside a whole fit of ours. One that is not installed is skipped.
datasets:
  - {name: breast_cancer, standardize: true}
  - {name: synthetic, n_samples: 5000, n_features: 50, correlation: 0.8}
penalties:
  - none  # r-glm takes no other
  - {penalty: l2, C: 1}
  - {penalty: l1, alpha_ratio: 0.01}
fit_intercept: [true, false]  # celer and sklearn-liblinear run only without one
solvers:
  - estimator
  - sklearn-lbfgs
  - sklearn-newton-cg
  - sklearn-newton-cholesky
  - sklearn-sag
  - sklearn-saga
  - sklearn-liblinear
  - sklearn-sgd
  - scipy-bfgs
  - scipy-l-bfgs-b
  - scipy-cg
  - scipy-newton-cg
  - liblinear
  - skglm
  - celer
  - glum
  - glmnet
  - cyanure
  - statsmodels
  - r-glmnet
  - r-glm
  - adelie
timeout: 1
