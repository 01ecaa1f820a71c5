# R's glmnet and cv.glmnet as a solver. The argument is the path of protocol.R.
source(commandArgs(trailingOnly = TRUE)[1])

if (!suppressMessages(require(glmnet, quietly = TRUE))) {
  answer("skip Not installed: in R, install.packages('glmnet')")
  quit()
}

PATH_RATIO <- 10 # between the strengths of the short path that leads to a single fit
GRADUAL_RATIOS <- c("halving-path" = 2, "fine-path" = 1.1) # with many classes, longer steps can diverge
LEAST_L1_RATIO <- 1e-3 # as glmnet takes it, to find the start of a path with no l1 term
MOST_PASSES <- 1e8

# From version 5, the limits are set by glmnet.control. Before that, they are arguments.
limits <- list()
set_level <- function(level) {
  limits <<- if (is.na(level)) list() else list(thresh = level, maxit = MOST_PASSES)
  glmnet.control(factory = TRUE)
  if (!is.na(level)) glmnet.control(fdev = 0, devmax = 1) # do not end a path early
  if (!is.na(level) && packageVersion("glmnet") >= "5.0") {
    do.call(glmnet.control, limits)
    limits <<- list()
  }
}

# cv.glmnet does not return the fits on the folds, which the harness must judge. So its own code is run in a
# scope where `glmnet` also keeps each fit: first that on all rows, and then one for each fold.
watched <- new.env(parent = asNamespace("glmnet"))
for (name in c("cv.glmnet", "cv.glmnet.raw")) {
  copy <- get(name, asNamespace("glmnet"))
  environment(copy) <- watched
  watched[[name]] <- compiler::cmpfun(copy)
}
watched$glmnet <- function(...) {
  fit <- glmnet::glmnet(...)
  watched$fits <- c(watched$fits, list(fit))
  fit
}

# From the strength at which every coefficient is about zero. `y` has a column for each class.
gradual_path <- function(problem, y, ratio) {
  shares <- rep_len(problem$weights, nrow(y))
  shares <- shares / sum(shares)
  means <- if (problem$intercept) colSums(shares * y) else rep(1 / ncol(y), ncol(y))
  slopes <- Matrix::crossprod(problem$X, shares * sweep(y, 2, means))
  strongest <- max(abs(slopes)) / max(problem$l1_ratio, LEAST_L1_RATIO)
  problem$alpha * ratio^(max(ceiling(log(strongest / problem$alpha, ratio)), 0):0)
}

strengths <- function(problem, y) {
  if (problem$task != "fit") {
    return(problem$alphas)
  }
  method <- problem$settings$option.method
  if (method == "auto") method <- if (problem$classes == 2) "short-path" else "halving-path"
  is_direct <- problem$alpha == 0 || method == "direct"
  if (!is_direct && method != "short-path") {
    return(gradual_path(problem, y, GRADUAL_RATIOS[[method]]))
  }
  steps <- if (is_direct) 1 else as.integer(problem$settings$option.path_length)
  if (steps < 1) stop("path_length must be at least 1")
  problem$alpha * PATH_RATIO^((steps - 1):0)
}

# A sparse column of w for each of `points`. Past the end of a path that it gave up, its last fit stands.
iterates <- function(fit, points, problem) {
  points <- pmin(points, length(fit$lambda))
  betas <- if (is.list(fit$beta)) fit$beta else list(fit$beta)
  parts <- lapply(betas, function(beta) beta[seq_len(ncol(problem$X)), points, drop = FALSE])
  if (problem$intercept) parts <- c(parts, list(matrix(fit$a0, length(betas))[, points, drop = FALSE]))
  do.call(rbind, unname(parts))
}

write_sparse <- function(columns) {
  columns <- as(as(columns, "CsparseMatrix"), "generalMatrix")
  write_array(columns@x, "w")
  write_array(columns@i, "w.indices")
  write_array(columns@p, "w.starts")
}

# glmnet makes up names for columns that have none, which on wide data can take longer than the fit.
column_names <- character()
with_names <- function(X) {
  if (length(column_names) != ncol(X)) column_names <<- paste0("V", seq_len(ncol(X)))
  colnames(X) <- column_names
  X
}

prepare <- function(problem) {
  X <- with_names(if (ncol(problem$X) == 1) cbind(problem$X, 0) else problem$X) # it wants two columns
  y <- outer(problem$y, seq_len(problem$classes) - 1, "==") * 1 # spares it the making of a factor
  colnames(y) <- seq_len(problem$classes)
  weights <- if (any(problem$weights != 1)) problem$weights
  lambda <- strengths(problem, y)
  foldid <- problem$folds + 1
  is_cv <- problem$task == "cv"
  if (is_cv && (max(foldid) < 3 || length(lambda) < 2)) skip("cv.glmnet needs 3 folds and 2 strengths.")

  # The data goes in by name, since glmnet copies and deparses its own call.
  arguments <- list(
    quote(X), quote(y),
    weights = quote(weights), lambda = quote(lambda), alpha = problem$l1_ratio, standardize = FALSE,
    family = if (problem$classes == 2) "binomial" else "multinomial", intercept = problem$intercept
  )
  if (is_cv) arguments <- c(arguments, foldid = quote(foldid), type.measure = "deviance")
  fit_with <- if (is_cv) watched$cv.glmnet else glmnet

  list(
    set_level = set_level,
    fit = function() {
      watched$fits <- list()
      do.call("fit_with", c(arguments, limits))
    },
    write = function(model) {
      if (!is_cv) {
        points <- if (problem$task == "fit") length(lambda) else seq_along(lambda)
        return(write_sparse(iterates(model, points, problem)))
      }
      chosen <- match(model$lambda.min, model$glmnet.fit$lambda)
      folds <- lapply(watched$fits[-1], iterates, seq_along(lambda), problem)
      write_sparse(do.call(cbind, c(folds, iterates(model$glmnet.fit, chosen, problem))))
      chosen - 1
    }
  )
}

serve(paste0("glmnet ", packageVersion("glmnet"), ", R ", getRversion()), prepare)
