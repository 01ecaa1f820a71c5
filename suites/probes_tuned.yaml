# Many classes, on problems that the method was tuned on. probes.yaml has those that were set aside.
datasets:
  - {name: banking77, path: banking77_minilm.npz, test_size: 0, penalties: {penalty: l2, C: [10, 1000]}}
  - {name: news20, path: news20_counts.svm.bz2, tfidf: true, test_size: 0}
  - {name: clicks, n_samples: 50000, n_classes: 20, test_size: 0, penalties: {penalty: l2, C: 1}}
penalties: {penalty: l2, C: 10}
solvers:
  - name: [estimator, sklearn-newton-cg, sklearn-lbfgs]
  - {name: [estimator, sklearn-lbfgs], defaults: true}
timeout: 30
repeats: 3
stop_behind: 3
