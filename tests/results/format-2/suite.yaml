name: example
datasets:
  - {name: iris, standardize: true}
penalties:
  - l2
  - penalty: l1
    path: {n_alphas: 3, min_ratio: 0.1}
    cv: 2
solvers: [newton, estimator]
fit_intercept: true
multiclass: multinomial
seed: 0
target_gap: 1e-06
timeout: 10.0
warmup_timeout: 120.0
optimum_timeout: 60.0
max_iter: null
repeats: 1
threads: 1
memory_limit: null
solver_seeds: 1
stop_behind: null
start: null
