# Two features and no intercept, over a range of strengths. Under Trends, a slider moves along the strengths
# and shows the penalty's shape touch the contours of the loss: the l1 diamond at a corner, the l2 disc never.
datasets:
  - {name: breast_cancer, columns: [1, 2], standardize: true, test_size: 0}
penalties:
  - {penalty: l1, alpha: [0.002, 0.01, 0.03, 0.06, 0.1, 0.17, 0.25]}
  - {penalty: l2, alpha: [0.002, 0.01, 0.03, 0.1, 0.3, 1]}
fit_intercept: false
solvers: [newton]
repeats: 1
