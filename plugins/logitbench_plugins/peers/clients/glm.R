# R's glm.fit as a solver. The argument is the path of protocol.R.
source(commandArgs(trailingOnly = TRUE)[1])

control <- list()

prepare <- function(problem) {
  X <- as.matrix(problem$X)
  if (problem$intercept) X <- cbind(X, 1)
  y <- as.numeric(problem$y)
  weights <- problem$weights / mean(problem$weights) # it starts as if each weight were a count
  list(
    set_level = function(level) control <<- if (is.na(level)) list() else list(epsilon = level, maxit = 1000),
    fit = function() {
      glm.fit(X, y, weights, family = binomial(), control = control, intercept = problem$intercept)
    },
    write = function(model) {
      w <- unname(model$coefficients)
      w[is.na(w)] <- 0 # the columns that it left out, as they depend on others
      write_array(w, "w")
    }
  )
}

serve(paste("R", getRversion()), prepare)
