# Whole paths on the problems that they were tuned on. paths.yaml has those that were set aside.
datasets:
  - {name: heart, path: heart_scale, test_size: 0}
  - {name: breast_cancer, standardize: true, test_size: 0}
  - {name: leukemia, path: leukemia_golub.csv.bz2, standardize: true, test_size: 0,
     penalties: {penalty: [l1, elasticnet], path: true}}
  - {name: spambase, path: spambase.csv.bz2, target: -1, standardize: true, test_size: 0}
  - {name: a9a, path: a9a.bz2, test_size: 0}
  - {name: dna, path: dna.scale.bz2, test_size: 0}
  - {name: madelon, path: madelon.csv.bz2, standardize: true, test_size: 0}
  - {name: news20, path: news20_binary_tfidf.svm.bz2, test_size: 0, penalties: {penalty: l1, path: true}}
penalties: {penalty: l1, path: {min_ratio: 0.001}}
solvers:
  - name: [estimator, adelie, r-glmnet]
  - {name: [estimator, r-glmnet], defaults: true}
timeout: 10
repeats: 3
stop_behind: 3
