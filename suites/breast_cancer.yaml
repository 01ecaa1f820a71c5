# Eight textbook methods on a small, correlated data set, under each penalty.
datasets:
  - {name: breast_cancer, standardize: true}
penalties:
  - none
  - {penalty: l2, C: 1}
  - {penalty: l1, C: 1}
  - {penalty: elasticnet, C: 1, l1_ratio: 0.5}
solvers: [gd, sgd, minibatch-sgd, cg, bfgs, lbfgs, newton, cd]
timeout: 0.3  # plain SGD never reaches the target, and uses all of this
