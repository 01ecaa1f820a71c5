# Whole paths against other libraries' own, on problems that played no part in the tuning. The files are in
# $LOGITBENCH_DATA; docs/performance.md says where they come from.
datasets:
  - {name: synthetic, n_samples: 150, n_features: 6000, correlation: 0.5, seed: 5, test_size: 0,
     penalties: [{penalty: [l1, elasticnet], path: true}, &ridge {penalty: l2, path: {Cs: [
       0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000]}}]}
  - {name: synthetic, n_samples: 40000, n_features: 60, correlation: 0.7, seed: 5, test_size: 0}
  - {name: htru, path: HTRU_2.csv.bz2, target: -1, standardize: true, test_size: 0}
  - {name: agaricus, path: agaricus.txt.train.bz2, test_size: 0}
  - {name: tr11, path: tr11.wc.arff.bz2, tfidf: true, test_size: 0, penalties: {penalty: l1, path: true}}
penalties:
  - {penalty: l1, path: {min_ratio: 0.001}}
  - *ridge
solvers:
  - name: [estimator, adelie, r-glmnet, sklearn-newton-cholesky, sklearn-lbfgs, glum]
  - {name: [estimator, r-glmnet], defaults: true}
timeout: 10
repeats: 3
stop_behind: 3
