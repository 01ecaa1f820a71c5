# A whole LogitClassifier.fit against the whole fits of other libraries, on problems that played no part in its
# tuning. The files are in $LOGITBENCH_DATA; docs/performance.md says where they come from.
datasets:
  - {name: german, path: german.numer.bz2, standardize: true, test_size: 0}
  - {name: htru, path: HTRU_2.csv.bz2, target: -1, standardize: true, test_size: 0}
  - {name: agaricus, path: agaricus.txt.train.bz2, test_size: 0}
  - {name: synthetic, n_samples: 40000, n_features: 60, correlation: 0.7, seed: 5, test_size: 0}
  - {name: synthetic, n_samples: 150, n_features: 6000, correlation: 0.5, seed: 5, test_size: 0}
penalties:
  - {penalty: l2, C: 1}
  - {penalty: l1, alpha_ratio: 0.01}
solvers:
  - name: [estimator, liblinear, sklearn-newton-cholesky, sklearn-lbfgs, sklearn-newton-cg, r-glmnet, adelie, cyanure,
           glum, skglm]
  - {name: [estimator, liblinear, sklearn-lbfgs, r-glmnet], defaults: true}
timeout: 3
repeats: 5
stop_behind: 3
