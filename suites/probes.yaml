# Many classes, as in a linear probe on embeddings, on problems that played no part in the tuning. The file is in
# $LOGITBENCH_DATA; docs/performance.md says where it comes from.
datasets:
  - {name: embeddings, n_samples: 6000, n_features: 256, n_classes: 100, seed: 5, test_size: 0,
     penalties: {penalty: l2, C: [1, 100]}}
  - {name: embeddings, n_samples: 3000, n_features: 256, n_classes: 300, seed: 5, test_size: 0}
  - {name: embeddings, n_samples: 15000, n_features: 256, n_classes: 20, seed: 5, standardize: true, test_size: 0,
     penalties: {penalty: l2, C: 0.1}}
  - {name: embeddings, n_samples: 3000, n_features: 192, n_classes: 30, seed: 5, test_size: 0,
     penalties: &lasso {penalty: l1, alpha_ratio: 0.03}}
  - {name: tr11, path: tr11.wc.arff.bz2, tfidf: true, test_size: 0, penalties: [{penalty: l2, C: 10}, *lasso]}
penalties: {penalty: l2, C: 10}
solvers:
  - name: [estimator, sklearn-newton-cg, sklearn-lbfgs, cyanure, r-glmnet]
  - {name: [estimator, sklearn-lbfgs], defaults: true}
timeout: 10
repeats: 3
stop_behind: 3
