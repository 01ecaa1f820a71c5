name: breast_cancer
datasets:
  - {name: breast_cancer, standardize: true}
penalties:
  - none
  - {penalty: l2, C: 1}
  - {penalty: l1, C: 1}
  - {penalty: elasticnet, C: 1, l1_ratio: 0.5}
solvers: [gd, sgd, minibatch-sgd, cg, bfgs, lbfgs, newton, cd]
fit_intercept: true
multiclass: multinomial
seed: 0
target_gap: 1e-06
timeout: 0.3
warmup_timeout: 120.0
optimum_timeout: 60.0
max_iter: null
repeats: 5
threads: 1
memory_limit: null
solver_seeds: 1
stop_behind: null
start: null
