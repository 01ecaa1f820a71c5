# Whole cross-validations against other libraries' own, on problems that played no part in the tuning. The files
# are in $LOGITBENCH_DATA; docs/performance.md says where they come from.
datasets:
  - {name: synthetic, n_samples: 150, n_features: 6000, correlation: 0.5, seed: 5, test_size: 0,
     penalties: {penalty: l1, path: true, cv: 10}}
  - {name: german, path: german.numer.bz2, standardize: true, test_size: 0}
  - {name: agaricus, path: agaricus.txt.train.bz2, test_size: 0}
  - {name: adult, path: adult.data.bz2, target: -1, standardize: true, test_size: 0,
     penalties: {penalty: l2, path: {Cs: [0.0001, 0.001, 0.01, 0.1, 1, 10, 100, 1000, 10000]}, cv: 5}}
penalties: {penalty: l1, path: {min_ratio: 0.001}, cv: 5}
solvers:
  - name: [estimator, sklearn-newton-cholesky, adelie, r-glmnet, sklearn-lbfgs]
  - {name: [estimator, r-glmnet, sklearn-lbfgs], defaults: true}
timeout: 10
repeats: 3
stop_behind: 3
