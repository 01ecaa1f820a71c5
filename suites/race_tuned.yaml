# Single fits on the problems that `auto` was tuned on. race.yaml has those that were set aside.
datasets:
  - {name: breast_cancer, standardize: true, test_size: 0, penalties: &three [
      {penalty: l2, C: 1}, {penalty: [l1, elasticnet], alpha_ratio: 0.01}]}
  - {name: breast_cancer, test_size: 0, penalties: {penalty: [l2, l1], C: 1}}
  - {name: a9a, path: a9a.bz2, test_size: 0, penalties: *three}
  - {name: w8a, path: w8a.bz2, test_size: 0}
  - {name: news20, path: news20_binary_tfidf.svm.bz2, test_size: 0, penalties: *three}
  - {name: leukemia, path: leukemia_golub.csv.bz2, standardize: true, test_size: 0, penalties: *three}
  - {name: madelon, path: madelon.csv.bz2, standardize: true, test_size: 0}
  - {name: bank, path: bank-additional-full.csv.bz2, storage: dense, standardize: true, test_size: 0}
  - {name: synthetic, n_samples: 200000, n_features: 100, correlation: 0.8, test_size: 0}
  - {name: clicks, test_size: 0}
  - {name: letter, path: letter.csv.bz2, target: letter, standardize: true, test_size: 0}
  - {name: mnist_5k, path: mnist_5k.csv.gz, target: -1, scale: 0.00392156862745098, test_size: 0}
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
